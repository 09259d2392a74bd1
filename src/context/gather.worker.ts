import { invalid } from "../core/errors.ts";
import type { Task } from "../core/confined.ts";
import { decodeDocument } from "../core/text.ts";
import { conventionsFor } from "./conventions.ts";
import { embeddedTests } from "../syntax/inline_tests.ts";
import type { SourceFile } from "../syntax/scope.ts";
import { decodeSource } from "../text/encoding.ts";
import type { Syntax } from "../syntax/parsers.ts";
import { failingLine, firstFailure } from "./view_failure.ts";
import { viewFile } from "./view_target.ts";
import { viewContext } from "./view_read.ts";
import { takesAtMost } from "./view_lines.ts";
import { viewTests } from "./view_tests.ts";
import type { Message } from "../model/model.ts";
import { type Packet, pathsOf, type Target } from "../packet/packet.ts";
import { intentOf, type Wishes } from "../packet/intent.ts";
import { findTests } from "../verify/tests/find_tests.ts";
import { leavesOutFailures } from "../verify/output/report.ts";
import type { Baseline } from "../verify/verdict.ts";
import { hashFiles } from "../workspace/watched.ts";
import type { FileChange } from "../workspace/change.ts";
import { PathGuard } from "../workspace/guard.ts";
import { Snapshot } from "../workspace/snapshot.ts";
import { fits, tooBig } from "./budget.ts";
import { firstMessages, type Material, type Part, promptParts, type TargetView } from "./prompt.ts";
import { CodeIndex, type Definition, type Sources } from "./related/code_index.ts";
import type { ShownFile } from "./related/digest.ts";
import { relatedCode } from "./related/related.ts";
import { codeOf } from "../syntax/outline.ts";
import { withoutSpace } from "../text/spans.ts";
import { type GrammarHost, workerSyntax } from "../syntax/worker_syntax.ts";

/** In tokens. On a CPU, reading the prompt is most of an attempt, so these do not grow with the context. */
const BUDGET = { target: 1000, read: 1200, tests: 260 };

export interface GatherInput {
  root: string;
  packet: Packet;
  /** Laid over the disk: pasted tests, and what earlier runs of a batch changed. */
  fixtures: FileChange[];
  /** The paths of `lex allow --read`. */
  granted: string[];
  baseline?: Baseline;
  contextTokens: number;
}

/** A file that may change, as the run found it. */
export interface Original extends SourceFile {
  bytes: Uint8Array | null;
}

/** One way of asking for the change. */
export interface Framing {
  targets: TargetView[];
  messages: Message[];
  /** The model is to say why the tests fail, and then write. */
  diagnoses?: boolean;
}

/** All that the attempts need. */
export interface Brief extends Framing {
  wishes: Wishes;
  originals: Original[];
  /** For faulty code, which a small model tends to copy: other ways to ask, with the body hidden or a diagnosis first. */
  alternatives: Framing[];
  /** The code to change is one that exists, and the tests fail on it. */
  isFaulty: boolean;
  /** How the tests failed before the change. */
  failures: string;
  sources: Sources;
  watched: Record<string, string | null>;
  warnings: string[];
}

class Gatherer {
  readonly warnings: string[] = [];

  constructor(
    private readonly input: GatherInput,
    private readonly files: Snapshot,
    private readonly syntax: Syntax,
  ) {}

  async #bytes(written: string): Promise<Uint8Array | null> {
    return await this.files.read(await this.files.guard.resolve(written));
  }

  async open(path: string, all: readonly Target[]): Promise<Original> {
    const bytes = await this.#bytes(path);
    const text = bytes && decodeSource(bytes, path);
    const targets = all.filter((target) => target.path === path);
    const lineCount = text ? text.replace(/\n$/, "").split("\n").length : 0;
    const beyond = targets.find(({ lines }) => lines && lines[0] > lineCount)?.lines;
    if (beyond) {
      throw invalid(
        `${path}:${beyond.join("-")} is past the end: it has ${lineCount} lines`,
        "Correct the range.",
      );
    }
    return { path, bytes, text, targets };
  }

  /** Refuses a file of which the model would see the wrong part, and warns of any other that it sees in part. */
  checkHidden(targets: readonly TargetView[]): void {
    const { baseline, packet } = this.input;
    // A dry run has not run the tests.
    const isGuided = baseline ? baseline.result === "failed" : packet.checks.test.length > 0;
    const sweep = "To change many places, use `find` or `each_symbol` (`lex sweep`).";
    for (const { path, hides } of targets) {
      if (hides?.doubt && (hides.isCertain || !isGuided)) {
        throw invalid(
          `${path} is too big to show whole, and ${hides.doubt}`,
          `${sweep} For one place, name it: ${path}#name or ${path}:10-20.`,
        );
      }
      if (hides) {
        this.warnings.push(`${path} is too big to show whole, so the model saw only part of it. ${sweep}`);
      }
    }
  }

  async conventions(paths: readonly string[]): Promise<string[]> {
    const readText = (path: string): Promise<string | null> =>
      this.#bytes(path).then((bytes) => bytes && decodeDocument(bytes), () => null);
    const all = await Promise.all(paths.map((path) => conventionsFor(path, readText)));
    return [...new Set(all)].filter(Boolean);
  }

  /** Pasted code that is not on disk as pasted earns a warning; that of other files is read as context. */
  async checkPasted(): Promise<Target[]> {
    const { pastedCode, pastedTests, files } = this.input.packet;
    const squeezed = (text: string): string => text.replace(/\s+/g, " ").trim();
    const context: Target[] = [];
    for (const pasted of [...pastedCode, ...pastedTests]) {
      const { path, text } = await this.open(pasted.path, []);
      if (!squeezed(text ?? "").includes(squeezed(pasted.text))) {
        this.warnings.push(`The pasted ${path} differs from the disk, and the disk was used.`);
      }
      if (text !== null && pastedCode.includes(pasted) && !pathsOf(files).includes(path)) {
        context.push({ path });
      }
    }
    return context;
  }

  async context(read: readonly Target[], names: string[], holdout: readonly string[]): Promise<ShownFile[]> {
    const excerpts: ShownFile[] = [];
    for (const path of pathsOf(read)) {
      if (holdout.includes(path)) {
        this.warnings.push(`${path} belongs to the holdout, so the model was not shown it.`);
        continue;
      }
      const file = await this.open(path, read);
      if (file.text === null) {
        throw invalid(`read: ${path} does not exist`, "Write the path from the repository's root.");
      }
      excerpts.push({ path, text: await viewContext(this.syntax, file, { names, maxTokens: BUDGET.read }) });
    }
    return excerpts;
  }

  /** The targets that hold tests of their own, as Rust's do. A holdout could be among those, so then none. */
  async withOwnTests(files: readonly Original[]): Promise<string[]> {
    const { test, holdout } = this.input.packet.checks;
    const paths: string[] = [];
    for (const { path, text } of test.length > 0 && holdout.length === 0 ? files : []) {
      const outline = text && await this.syntax.outline({ path, text });
      if (outline && embeddedTests(outline, path).length > 0) paths.push(path);
    }
    return paths;
  }

  async tests(paths: readonly string[], names: string[]): Promise<ShownFile[]> {
    const failing = this.input.baseline?.failures ?? "";
    const pasted = pathsOf(this.input.packet.pastedTests);
    const maxTokens = BUDGET.tests / paths.length;
    const options = { names, failing, othersPass: !leavesOutFailures(failing), maxTokens };
    const excerpts: ShownFile[] = [];
    for (const path of paths) {
      // lex picked these files itself, so one that cannot be shown is no fault of the packet's.
      const text = await this.open(path, []).then((file) => file.text, () => null);
      if (!text) continue;
      // Whoever pasted tests has chosen them already.
      const isWhole = pasted.includes(path) && takesAtMost(text, BUDGET.read);
      excerpts.push({ path, text: isWhole ? text : await viewTests(this.syntax, { path, text }, options) });
    }
    return excerpts.filter(({ text }) => text.trim());
  }
}

function withBodyHidden([only, ...others]: readonly TargetView[]): TargetView[] | undefined {
  if (!only?.isWritten || !only.head || !only.apart || others.length > 0) return undefined;
  return [{ ...only, isWritten: false, apart: { ...only.apart, code: only.head } }];
}

/** Reads what the model needs, and builds the first prompt. Throws `invalid` when it cannot fit the context. */
const gather: Task<GatherInput, Brief, GrammarHost> = async (input, host) => {
  const { root, packet, fixtures, baseline, contextTokens } = input;
  const guard = await PathGuard.open(root);
  const syntax = workerSyntax(host);
  const files = new Snapshot(guard, fixtures, input.granted);
  const gatherer = new Gatherer(input, files, syntax);
  const paths = pathsOf(packet.files);

  const originals: Original[] = [];
  const targets: TargetView[] = [];
  for (const path of paths) {
    const file = await gatherer.open(path, packet.files);
    originals.push(file);
    targets.push({ path, ...await viewFile(syntax, file, { ...packet, maxTokens: BUDGET.target }) });
  }
  gatherer.checkHidden(targets);
  const names = targets.flatMap((target) => target.names);
  const found = await findTests(guard, packet.checks, packet.files, baseline?.log ?? "", fixtures);
  const read = [...packet.read, ...await gatherer.checkPasted()];
  const shownTests = [...new Set([...pathsOf(packet.pastedTests), ...found.shown])]
    .filter((path) => ![...paths, ...pathsOf(read), ...found.holdout].includes(path));
  // Where no definition is named, the goal may ask for one that the file does not have yet.
  const asked = packet.files.some(({ symbol }) => !symbol) ? intentOf(packet).codeWords : [];
  const tests = await gatherer.tests([...await gatherer.withOwnTests(originals), ...shownTests], [
    ...names,
    ...asked,
  ]);
  const failures = baseline?.failures ?? "";
  const isFaulty = baseline?.result === "failed" && targets.every(({ isWritten }) => isWritten);
  const shownRead = await gatherer.context(read, [...names, ...intentOf(packet).words], found.holdout);
  const isShown = ({ path, outline, item }: Definition): boolean =>
    [...shownRead, ...tests].some((file) =>
      file.path === path && withoutSpace(file.text).includes(withoutSpace(codeOf(outline, item)))
    );
  const codebase = new CodeIndex(syntax, files, found.holdout);
  const material: Material = {
    conventions: await gatherer.conventions(paths),
    read: shownRead,
    related: await relatedCode(codebase, { goal: packet.goal, targets, tests, isShown }),
    targets,
    tests,
    failures: isFaulty || tests.length === 0 ? firstFailure(failures) : "",
    fault: isFaulty
      ? { line: failingLine(failures, originals, targets.map(({ editable }) => editable)) }
      : undefined,
  };
  const fitsWith = (parts: Part[]): boolean => fits(firstMessages(parts), targets, contextTokens);
  if (!fitsWith(promptParts(packet, material))) material.related = [];
  const parts = promptParts(packet, material);
  if (!fitsWith(parts)) throw tooBig(parts, targets, contextTokens);
  const messages = firstMessages(parts);
  const hidden = isFaulty ? withBodyHidden(targets) : undefined;
  const anew = hidden &&
    {
      targets: hidden,
      messages: firstMessages(promptParts(packet, { ...material, targets: hidden, fault: {} })),
    };
  const watched = await hashFiles(
    root,
    [...found.watched, ...pathsOf(read)].filter((path) => !paths.includes(path)),
  );
  const wishes = { goal: packet.goal, remove: packet.remove, rewrite: packet.rewrite };
  const sources = { root, fixtures, granted: input.granted, closed: found.holdout };
  return {
    wishes,
    originals,
    targets,
    messages,
    alternatives: [...anew ? [anew] : [], ...isFaulty ? [{ targets, messages, diagnoses: true }] : []],
    isFaulty,
    failures,
    sources,
    watched,
    warnings: gatherer.warnings,
  };
};

export default gather;
