import { explain, LexError } from "../../core/errors.ts";
import type { Job } from "../../core/job.ts";
import { nearest } from "../../core/nearest.ts";
import { readGrammar } from "../../core/runtime.ts";
import { fenced, withinTokens } from "../../core/text.ts";
import type { Target } from "../../packet/packet.ts";
import { parseTarget, targetText } from "../../packet/target.ts";
import { definitionsOf, findSymbol, symbolOf } from "../../syntax/outline.ts";
import { Syntax } from "../../syntax/parsers.ts";
import { decodeSource } from "../../text/encoding.ts";
import { lineStart } from "../../text/spans.ts";
import { PathGuard } from "../../workspace/guard.ts";
import { grantedReads, Snapshot } from "../../workspace/snapshot.ts";
import { listing, page } from "../tools/read_tools.ts";

/** The share of the context that one message's attachments may fill. */
const ATTACHED_SHARE = 0.3;
/** `@name`, less the marks that end a sentence, or `@"a name with spaces"`. */
const MENTION = /(?<=^|[\s(])@(?:"([^"\n]+)"|(\S*[^\s.,;:!?)'"`]))/g;

const syntax = new Syntax(readGrammar);

export interface Attachment {
  name: string;
  /** For the model. */
  text: string;
}

const filesOf = async (job: Job): Promise<Snapshot> =>
  new Snapshot(await PathGuard.open(job.root), [], grantedReads(job));

async function sourceAt(files: Snapshot, path: string): Promise<{ path: string; text: string }> {
  return { path, text: decodeSource(await files.read(path) ?? new Uint8Array(), path) };
}

async function symbolsOf(file: { path: string; text: string }): Promise<string[]> {
  return [...new Set(definitionsOf((await syntax.outline(file))?.items ?? []).map(symbolOf))];
}

/** The names that may follow `@path#`. */
export async function symbolsIn(job: Job, path: string): Promise<string[]> {
  const files = await filesOf(job);
  return await symbolsOf(await sourceAt(files, await files.guard.resolve(path)));
}

/** The part of a file that a target names, or undefined when it has no such symbol. */
async function partOf(
  file: { path: string; text: string },
  { symbol, lines }: Target,
): Promise<string | undefined> {
  const { text } = file;
  if (lines) return text.split("\n").slice(lines[0] - 1, lines[1]).join("\n");
  if (!symbol) return text;
  const outline = await syntax.outline(file);
  const items = outline ? findSymbol(outline, symbol) : [];
  return items.map(({ start, end }) => text.slice(lineStart(text, start), end)).join("\n\n") || undefined;
}

async function attachFile(job: Job, files: Snapshot, target: Target, maxTokens: number): Promise<Attachment> {
  const warn = (message: string): void => job.emit({ type: "warning", message });
  const file = await sourceAt(files, target.path);
  const part = await partOf(file, target);
  if (part === undefined) {
    const meant = nearest(target.symbol!, await symbolsOf(file));
    warn(
      `${file.path} has no ${target.symbol}, so the whole file is attached.${
        meant ? ` Did you mean ${meant}?` : ""
      }`,
    );
    return await attachFile(job, files, { path: file.path }, maxTokens);
  }
  const name = targetText(target);
  const shown = withinTokens(name === file.path ? page(part, 1, maxTokens) : part, maxTokens);
  if (!shown.includes(part.trim())) warn(`${name} is too long for the context, so only a part is attached.`);
  return { name, text: `${name}:\n${fenced(shown)}` };
}

/** What the names give, as a packet would write them. One that is no file of the repository gives nothing. */
export async function attach(
  job: Job,
  names: readonly string[],
  contextTokens: number,
): Promise<Attachment[]> {
  if (names.length === 0) return [];
  const files = await filesOf(job);
  const found: { target: Target; isFolder: boolean }[] = [];
  const attached: Attachment[] = [];
  const passOver = (name: string, error: unknown): void => {
    if (!(error instanceof LexError)) throw error;
    job.emit({ type: "warning", message: `${name} is not attached. ${explain(error)}` });
  };
  for (const name of new Set(names)) {
    try {
      const target = await files.lookUp(name) ? { path: name } : parseTarget(name, "@");
      const place = await files.lookUp(target.path);
      if (place) found.push({ target: { ...target, path: place.path }, isFolder: place.isFolder });
      // A decorator, or a package such as @types/node, is only text. A path with an ending was meant as a file.
      else if (/\/.*\.\w+$|^[^.]+\.\w{1,4}$/.test(target.path)) {
        job.emit({ type: "warning", message: `There is no file ${target.path} to attach.` });
      }
    } catch (error) {
      passOver(name, error);
    }
  }
  const each = Math.floor(contextTokens * ATTACHED_SHARE / found.length);
  for (const { target, isFolder } of found) {
    const { path } = target;
    try {
      attached.push(
        isFolder
          ? {
            name: `${path}/`,
            text: `The files in ${path}:\n${listing(await files.pathsUnder(path), each)}`,
          }
          : await attachFile(job, files, target, each),
      );
    } catch (error) {
      passOver(path, error);
    }
  }
  return attached;
}

/** A text from outside the repository, which the user has named. */
export const attachmentOf = (name: string, text: string, contextTokens: number): Attachment => ({
  name,
  text: `${name}:\n${fenced(withinTokens(text, Math.floor(contextTokens * ATTACHED_SHARE)))}`,
});

export const mentionsIn = (message: string): string[] =>
  [...message.matchAll(MENTION)].map(([, quoted, bare]) => quoted ?? bare!);
