import type { Fact, Facts } from "../../store/facts.ts";
import type { ExtraTool } from "../conversation.ts";
import { objectSchema } from "../tools/tool.ts";

const RECALLED = 10;

export const factLine = ({ id, text }: Fact): string => `#${id} ${text}`;

/** The model's tools for the repository's memory. */
export function factTools(facts: Facts): ExtraTool[] {
  return [{
    name: "recall_memory",
    description: "Search the facts saved about this repository.",
    parameters: objectSchema({ query: { type: "string" } }),
    changes: false,
    run: ({ query }) => facts.search(String(query), RECALLED).map(factLine).join("\n") || "No fact matches.",
  }, {
    name: "save_memory",
    description: "Save a short fact for later chats.",
    parameters: objectSchema({ fact: { type: "string" } }),
    changes: true,
    run: ({ fact }) => `Saved ${factLine(facts.save(String(fact)))}`,
  }, {
    name: "update_memory",
    description: "Replace a saved fact.",
    parameters: objectSchema({ id: { type: "integer" }, fact: { type: "string" } }),
    changes: true,
    run: ({ id, fact }) => `Updated ${factLine(facts.update(Number(id), String(fact)))}`,
  }, {
    name: "delete_memory",
    description: "Delete a saved fact.",
    parameters: objectSchema({ id: { type: "integer" } }),
    changes: true,
    run: ({ id }) => `Deleted ${factLine(facts.delete(Number(id)))}`,
  }];
}

/** What a call to a changing memory tool would do, as a diff: a number alone tells the user nothing. */
export function factDiff(facts: Facts, tool: string, args: Record<string, unknown>): string {
  const before = tool === "save_memory" ? undefined : facts.list().find(({ id }) => id === Number(args.id));
  const after = tool === "delete_memory" ? undefined : String(args.fact).replace(/\s+/g, " ");
  return [before && `-${before.text}`, after && `+${after}`].filter(Boolean).join("\n");
}
