import type { Message } from "../../model/model.ts";
import type { Syntax } from "../../syntax/parsers.ts";
import type { Span } from "../../text/spans.ts";
import type { SiteStep, WovenFile } from "./weave.ts";
import type { Working } from "./working.ts";

import type { Site, SiteEdit } from "./site.ts";

/** All that goes into a question about one site. */
export interface SiteScene {
  site: Site;
  file: WovenFile;
  /** Every site in that file. */
  neighbours: readonly Site[];
  syntax: Syntax;
  /** As the hunt's. */
  isSearch?: boolean;
  /** What the packet's `read` names. */
  context?: string;
  /** How many answers for this site have failed, and what was wrong with the last. */
  failures: number;
  feedback?: string;
  /** Edits that passed at other sites of this rule, the latest last. */
  examples: readonly Example[];
}

export interface Example {
  before: string;
  after: string;
}

export type SiteAnswer =
  | Pick<SiteEdit, "edits" | "imports">
  /** The site rightly stays, for this reason. */
  | { stays: string }
  /** `problem` is told to the model at its next try, and `why` to the user if that was its last. */
  | { problem: string; why?: string };

export interface SiteQuestion {
  messages: Message[];
  /** How the reply is started for the model, where the server allows that. */
  opening?: string;
  /** The text that the model is asked to write again. */
  span: Span;
  maxOutputTokens: number;
  read(reply: string): Promise<SiteAnswer>;
}

/** What sets one kind of task apart: how it finds its sites, and what it asks about them. */
export interface Hunt<S extends Site = Site> {
  /** Every site, in the files as they now stand. With `without`, only the sites' kinds matter, and not their places. */
  find(files: Working, without: readonly SiteStep[]): Promise<S[]>;
  /** Edits that need no model. It is asked at each round, and gives none when it has nothing new to try. */
  rules?(files: Working, sites: readonly S[]): Promise<SiteEdit[]>;
  /** The tool that made those edits, for the receipt. */
  readonly fixer?: string;
  /** Absent when no model is to be asked. */
  question?(scene: SiteScene & { site: S }): Promise<SiteQuestion>;
  /**
   * The sites are a search's matches, and not a tool's findings. They share no root cause, and those with the same text
   * would be the same question.
   */
  isSearch?: boolean;
  /** False where one site's edit says nothing about another's, as with comments. */
  replays: boolean;
  /** What a site that outlived its edit is told. */
  remains: string;
}
