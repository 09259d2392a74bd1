import { aider } from "./aider.ts";
import { lex } from "./lex.ts";
import { bare, wholeFile } from "./prompted.ts";

export const WAYS = { lex, "whole-file": wholeFile, aider, bare };
export type WayName = keyof typeof WAYS;
export const WAY_NAMES = Object.keys(WAYS) as WayName[];
