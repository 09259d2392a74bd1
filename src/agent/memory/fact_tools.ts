import type { Fact, Facts } from "../../store/facts.ts";
import type { Permit } from "../tools/approval.ts";
import { type Call, defineTool, INTEGER, TEXT, type Tool } from "../tools/tool.ts";

const RECALLED = 10;

export const factLine = ({ id, text }: Fact): string => `#${id} ${text}`;

/** The model's tools for the repository's memory. */
export function factTools(facts: Facts, permit: Permit): Tool[] {
  const changing = [
    defineTool<{ fact: string }>({
      name: "save_memory",
      description: "Save a short fact for later chats.",
      effect: "edits",
      required: { fact: TEXT },
      run: ({ fact }) => `Saved ${factLine(facts.save(fact))}`,
    }),
    defineTool<{ id: number; fact: string }>({
      name: "update_memory",
      description: "Replace a saved fact.",
      effect: "edits",
      required: { id: INTEGER, fact: TEXT },
      run: ({ id, fact }) => `Updated ${factLine(facts.update(id, fact))}`,
    }),
    defineTool<{ id: number }>({
      name: "delete_memory",
      description: "Delete a saved fact.",
      effect: "edits",
      required: { id: INTEGER },
      run: ({ id }) => `Deleted ${factLine(facts.delete(id))}`,
    }),
  ];
  return [
    defineTool<{ query: string }>({
      name: "recall_memory",
      description: "Search the facts saved about this repository.",
      effect: "reads",
      required: { query: TEXT },
      run: ({ query }) => facts.search(query, RECALLED).map(factLine).join("\n") || "No fact matches.",
    }),
    ...changing.map((tool): Tool => ({
      ...tool,
      run: (call) => permit(call, "extra", factDiff(facts, call)).then(() => tool.run(call)),
    })),
  ];
}

/** What a call to a changing memory tool would do, as a diff: a number alone tells the user nothing. */
function factDiff(facts: Facts, { tool, arguments: args }: Call): string {
  const before = tool === "save_memory" ? undefined : facts.list().find(({ id }) => id === Number(args.id));
  const after = tool === "delete_memory" ? undefined : String(args.fact).replace(/\s+/g, " ");
  return [before && `-${before.text}`, after && `+${after}`].filter(Boolean).join("\n");
}
