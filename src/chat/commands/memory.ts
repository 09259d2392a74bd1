import { factLine } from "../../agent/memory/fact_tools.ts";
import { invalid } from "../../core/errors.ts";
import type { Fact } from "../../store/facts.ts";
import { type Command, firstWord, list } from "./command.ts";

const USAGE = "[search WORDS|add TEXT|edit N TEXT|delete N]";
const FOUND = 20;

function numbered(argument: string): [number, string] {
  const [word, rest] = firstWord(argument);
  if (!/^#?\d{1,15}$/.test(word)) {
    throw invalid(`"${word}" is not the number of a fact`, "/memory lists them.");
  }
  return [Number(word.replace("#", "")), rest];
}

export const MEMORY_COMMAND: Command = {
  name: "memory",
  usage: USAGE,
  summary: "List, search or change the saved facts",
  arguments: () => ["search", "add", "edit", "delete"].map((word) => ({ value: word, label: word })),
  run(call) {
    const { session } = call;
    const { facts } = session.store;
    const show = (found: Fact[], whenNone: string): void =>
      list(call, "Memory", found.map(({ id, text }) => [`#${id}`, text]), whenNone);
    const [action, rest] = firstWord(call.argument);
    switch (action) {
      case "":
      case "list":
        return show(facts.list(), "Nothing is saved for this repository. /memory add TEXT saves a fact.");
      case "search":
        return show(facts.search(rest, FOUND), "No fact matches.");
      case "add":
        return session.notice(`Saved ${factLine(facts.save(rest))}`);
      case "edit":
        return session.notice(`Updated ${factLine(facts.update(...numbered(rest)))}`);
      case "delete":
        return session.notice(`Deleted ${factLine(facts.delete(numbered(rest)[0]))}`);
      default:
        throw invalid(`/memory cannot "${action}"`, `Use /memory ${USAGE}.`);
    }
  },
};
