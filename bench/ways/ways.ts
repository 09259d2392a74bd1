import { aider } from "./aider.ts";
import { baseline, lex } from "./lex.ts";
import { bare, wholeFile } from "./prompted.ts";

export const WAYS = { lex, baseline, "whole-file": wholeFile, aider, bare };
export type WayName = keyof typeof WAYS;
export const WAY_NAMES = Object.keys(WAYS) as WayName[];
/** Those that need no second checkout. */
export const COMPARED_WAYS = WAY_NAMES.filter((name) => name !== "baseline");
