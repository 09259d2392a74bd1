import { invalid } from "../core/errors.ts";

export interface Option<T> {
  value: T;
  label: string;
  hint?: string;
}

/** How setup puts a question. A front supplies it. */
export interface Asker {
  /** Whether to go ahead with a step. */
  agree(question: string): Promise<boolean>;
  /** Whether to run commands that need root. They have been shown. */
  agreeToRoot(question: string): Promise<boolean>;
  /** Undefined when nobody is there to choose. */
  choose<T extends string>(question: string, options: Option<T>[]): Promise<T | undefined>;
  chooseSeveral<T extends string>(question: string, options: Option<T>[], ticked: T[]): Promise<T[]>;
}

/** Answers when nobody can be asked. `--yes` agrees to every step but those that need root. */
export function unattended(yes: boolean): Asker {
  const agree = (question: string): Promise<boolean> =>
    yes
      ? Promise.resolve(true)
      : Promise.reject(invalid(`There is no terminal to ask: ${question}`, "Add --yes to agree."));
  return {
    agree,
    agreeToRoot: () => Promise.resolve(false),
    choose: () => Promise.resolve(undefined),
    chooseSeveral: async (question, _options, ticked) =>
      ticked.length > 0 && await agree(question) ? ticked : [],
  };
}
