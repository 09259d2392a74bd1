import { Syntax } from "./parsers.ts";

export interface GrammarHost {
  readGrammar(name: string): Promise<Uint8Array>;
}

let current: GrammarHost;
const syntax = new Syntax((name) => current.readGrammar(name));

/** One set of parsers for all the tasks of a Worker. They run in turn, and each has a host only while it runs. */
export function workerSyntax(host: GrammarHost): Syntax {
  current = host;
  return syntax;
}
