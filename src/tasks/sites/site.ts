import type { Edit, Span } from "../../text/spans.ts";

/** A place that needs a change, with the reason. */
export interface Site {
  path: string;
  /** Counted from 1, in the file as it now stands. */
  line: number;
  /** The flagged text, where it is known exactly. */
  span?: Span;
  /** Sites with the same rule may take the same edit. */
  rule: string;
  message: string;
  /** The tool may be able to mend it by itself. */
  fixable?: boolean;
  /** While it stands, the tool cannot see further, as with a syntax error. */
  blocks?: boolean;
  /** The command gets to a later stage only once the earlier ones have no sites, as in `ruff check && mypy`. */
  stage?: number;
  /** It may go by itself with the other sites of its file, as an import does. So it waits for them. */
  follows?: boolean;
  /** Why it may not be edited, if so. It is then only listed. */
  closed?: string;
}

export type Way = "rule" | "replay" | "model";

/** Edits to one file as it now stands, which are kept or dropped as one. */
export interface SiteEdit {
  path: string;
  edits: Edit[];
  /** What it is meant to mend. */
  sites: Site[];
  /** Import statements that the new code may need. */
  imports?: string[];
  /** Edits with the same kin are one edit in many places: tested as one, and audited by one example. */
  kin?: string;
  /** Edits of the same batch that it does not work without. */
  needs?: SiteEdit[];
}
