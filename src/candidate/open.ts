import { join } from "node:path";
import { invalid } from "../core/errors.ts";
import type { Job } from "../core/job.ts";
import { clip } from "../core/text.ts";
import type { Candidate } from "./candidate.ts";
import { OverlayThenMirror } from "./fall_back.ts";
import { LiveCandidate } from "./live_candidate.ts";
import { contains } from "./paths.ts";
import { inspect } from "./plain_files.ts";
import { probeSandbox, type SandboxProbe } from "./probe.ts";
import { overlayProblem } from "./sandbox/host_rules.ts";
import { keptFolder, takeSlot } from "./slot.ts";
import { Mirror } from "./tree/mirror.ts";
import { Overlay } from "./tree/overlay.ts";

export interface CandidateOptions {
  /** Files and folders, from the root, that are left out, so that no command can read them. */
  hide?: readonly string[];
}

/** A candidate of this kind, or why there can be none. */
async function tryKind(
  job: Job,
  probe: SandboxProbe,
  kind: Candidate["kind"],
  hidden: readonly string[],
): Promise<Candidate | string> {
  const obstacle = kind === "overlay" && overlayProblem(job.root);
  if (obstacle) return obstacle;
  await using opening = new AsyncDisposableStack();
  const slot = opening.use(await takeSlot(job, kind));
  if (kind === "overlay" && contains(job.root, slot.folder)) return "lex's cache is inside the repository";
  const confined = probe.sandbox !== "none";
  const tree = kind === "overlay"
    ? await Overlay.create(job.root, slot, job.env)
    : new Mirror(kind, job, slot, confined);
  if (!tree) return "the file system of lex's cache cannot hold an overlay";
  opening.move();
  await using starting = new AsyncDisposableStack();
  const candidate = starting.use(new LiveCandidate(job, probe, slot, tree, hidden));
  await candidate.reset([]);
  const problem = confined ? await candidate.startProblem() : undefined;
  if (problem === undefined) starting.move();
  return problem ?? candidate;
}

/** An overlay, unless none starts, or this repository's commands have needed a mirror before. */
async function overlayOrMirror(
  job: Job,
  probe: SandboxProbe,
  hidden: readonly string[],
): Promise<Candidate | string> {
  const marker = join(await keptFolder(job), "needs-mirror");
  const mirror = (): Promise<Candidate | string> => tryKind(job, probe, "mirror", hidden);
  const overlay = inspect(marker) ? "" : await tryKind(job, probe, "overlay", hidden);
  if (typeof overlay === "string") return await mirror();
  return new OverlayThenMirror(overlay, {
    openMirror: () => mirror().then((opened) => typeof opened === "string" ? undefined : opened),
    remember: () => Deno.writeTextFileSync(marker, ""),
  });
}

/**
 * The repository as it is now, in the best kind of candidate that works here. Its `sandbox` is "none" when the
 * setting is off or no sandbox works: whether anything may then run is for the caller to decide.
 */
export async function openCandidate(job: Job, { hide = [] }: CandidateOptions = {}): Promise<Candidate> {
  const { sandbox, candidate: wanted } = job.config.settings;
  const probe: SandboxProbe = sandbox === "off" ? { sandbox: "none", cure: [] } : await probeSandbox(job);
  // Only bubblewrap can put one folder in the place of another.
  const kind = probe.sandbox === "bubblewrap" ? wanted : "relocated";
  const opened = kind === "auto"
    ? await overlayOrMirror(job, probe, hide)
    : await tryKind(job, probe, kind, hide);
  if (typeof opened !== "string") return opened;
  throw invalid(
    `The sandbox does not start in this repository: ${clip(opened, 300)}`,
    wanted === "auto"
      ? "Run `lex doctor`."
      : `Remove the setting "candidate: ${wanted}", and lex picks a kind that works.`,
  );
}
