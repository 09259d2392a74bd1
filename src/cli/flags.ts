import { Argument, type CommandUnknownOpts, InvalidArgumentError, Option } from "@commander-js/extra-typings";

export const rootOption = (): Option<"--root <dir>"> =>
  new Option("--root <dir>", "the repository (default: the git root, else this folder)");

/** Makes these flags of `command`, once it has them, exclude one another. */
export function atMostOne(command: CommandUnknownOpts, names: readonly string[]): void {
  for (const option of command.options.filter((each) => names.includes(each.name()))) {
    option.conflicts(names.filter((name) => name !== option.name()));
  }
}

export const RUN_ARGUMENT = "an id, a unique prefix, or `last`";

export const lastRunArgument = (): Argument<"[run]", string> =>
  new Argument("[run]", "an id, or a unique prefix of one").default("last", "the last run");

/** A parser for a flag that takes a whole number. */
export const wholeNumber = (min: number, max: number) => (text: string): number => {
  if (/^\d+$/.test(text) && Number(text) >= min && Number(text) <= max) return Number(text);
  throw new InvalidArgumentError(`It must be a whole number from ${min} to ${max}.`);
};

/** A parser for a flag that may be given several times. */
export const repeated = (value: string, earlier: string[] | undefined): string[] => [...earlier ?? [], value];
