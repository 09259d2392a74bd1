import type { Mode } from "../core/config/agent_settings.ts";
import { explain, invalid, toLexError } from "../core/errors.ts";
import type { Job } from "../core/job.ts";
import { clip, withinTokens } from "../core/text.ts";
import type { Message } from "../model/model.ts";
import { type Packet, packetWith, pathsOf } from "../packet/packet.ts";
import type { Run } from "../run/record/run.ts";
import { hashFiles } from "../workspace/watched.ts";
import { PathGuard } from "../workspace/guard.ts";
import { Snapshot } from "../workspace/snapshot.ts";
import { checkCitations } from "./citations.ts";
import { conclude } from "./conclude.ts";
import { gatherGuidance, type Guidance } from "./guidance/guidance.ts";
import { logged } from "./log.ts";
import { chooseModel } from "../model/choice/choose.ts";
import { Servers } from "./mcp_clients/servers.ts";
import { CandidateWorkplace } from "./workplaces/in_candidate.ts";
import { TestGate } from "./test_gate.ts";
import { type Approve, permitBy } from "./tools/approval.ts";
import type { WriteLimits } from "./tools/files.ts";
import { noEffort, outOfTime, runTurn, withDeadline } from "./turn.ts";
import { startRun } from "../run/lifecycle.ts";
import { recordBaseline, recordEffort, recordEnding } from "../run/record/enter.ts";

const MAX_FAILURE_TOKENS = 300;
const MAX_WATCHED = 1000;
const MAX_ANSWER_CHARS = 8000;

export interface AgentRequest {
  task: string;
  /** `build` unless given. */
  mode?: Mode;
  /** The only files that may change. Unset or empty, any may. */
  files?: string[];
  /** Commands that must pass before the task counts as finished. */
  test?: string[];
  apply?: boolean;
  /** Pins the model. */
  model?: string;
  profile?: string;
  skills?: string[];
  /** Asked about MCP calls, and commands where there is no sandbox. Unset, those are refused. */
  approve?: Approve;
  onStart?(run: Run): void;
}

async function packetOf(guard: PathGuard, request: AgentRequest): Promise<Packet> {
  const { task, mode = "build", files = [], test = [], apply, model } = request;
  if (!task.trim()) {
    throw invalid("The task is empty", 'Say what to do, as in: lex agent "Explain src/main.py"');
  }
  if (test.some((command) => !command.trim())) throw invalid("A test command is empty", "Give a command.");
  if (mode !== "build" && (files.length > 0 || test.length > 0 || apply)) {
    throw invalid(
      `${mode} mode only reads, so it takes no file, test or apply`,
      "Leave those out, or use build.",
    );
  }
  const paths = new Set(await Promise.all(files.map((path) => guard.resolve(path))));
  for (const path of paths) {
    if ((await Deno.stat(`${guard.root}/${path}`).catch(() => null))?.isDirectory) {
      throw invalid(`${path} is a folder`, "Name each file that may change.");
    }
  }
  return packetWith({ goal: task.trim(), files: [...paths].map((path) => ({ path })), model }, { test });
}

/** The task, with the limits that the program will hold the model to. */
function briefing({ goal, files, checks }: Packet, gate: TestGate | undefined): string {
  const failures = gate?.baseline.failures;
  return [
    failures && `The tests fail now:\n${withinTokens(failures, MAX_FAILURE_TOKENS)}\n`,
    goal,
    files.length > 0 && `Change only: ${pathsOf(files).join(", ")}`,
    gate &&
    `When you finish, \`${checks.test.join(" && ")}\` is run and must pass. You cannot change the tests.`,
  ].filter(Boolean).join("\n");
}

async function work(
  given: Job,
  run: Run,
  request: AgentRequest,
  guard: PathGuard,
  guidance: Guidance,
): Promise<void> {
  const { packet } = run.record;
  const job = withDeadline(given);
  const effort = noEffort();
  const messages: Message[] = [];
  const limits: WriteLimits = { only: packet.files.length > 0 ? pathsOf(packet.files) : undefined };
  await using stack = new AsyncDisposableStack();
  const workplace = stack.use(new CandidateWorkplace(job, guard, limits));
  let gate: TestGate | undefined;
  let answer: string | undefined;
  try {
    const servers = stack.use(await Servers.open(job));
    servers.allow(guidance.profile?.mcp_servers);
    const need = {
      mode: request.mode ?? "build",
      task: packet.goal,
      pinned: packet.model ?? guidance.profile?.model,
    };
    const choice = await chooseModel(job, need);
    gate = stack.use(await TestGate.open(job, guard, packet));
    if (gate) {
      limits.never = gate.watched;
      recordBaseline(
        run,
        gate.baseline.result,
        await hashFiles(job.root, gate.watched.slice(0, MAX_WATCHED)),
      );
      gate.baseline.warnings.forEach((warning) => run.warn(warning));
      await run.write("test.log", gate.baseline.log);
    }
    messages.push({ role: "user", content: briefing(packet, gate) });
    const outcome = await runTurn(job, {
      need,
      choice,
      messages,
      guidance,
      limits,
      workplace,
      servers,
      permit: permitBy(request.approve, ["write", "command"], job.signal),
      tools: [],
      effort,
      isSolved: async () => await gate?.isSolvedBy(await workplace.changes()) ?? false,
      async objection() {
        await workplace.settle();
        return await gate?.objection(await workplace.changes());
      },
    });
    await conclude(run, outcome, await workplace.changes(), gate);
    if (outcome.ending === "finished") answer = clip(outcome.text, MAX_ANSWER_CHARS);
    if (answer && need.mode === "ask") {
      const warning = await checkCitations(new Snapshot(guard, []), answer);
      if (warning) run.warn(warning);
    }
  } catch (error) {
    const failure = toLexError(error);
    await run.propose(await workplace.changes());
    if (given.signal.aborted) recordEnding(run, { status: "cancelled", message: "Cancelled." });
    else if (job.signal.aborted) recordEnding(run, { status: "failed", message: `${outOfTime(job)}.` });
    else recordEnding(run, { status: failure.status, message: explain(failure) });
  }
  if (workplace.refused.size > 0) {
    run.warn(`Left out, as not the agent's to change: ${clip([...workplace.refused].join(", "), 200)}`);
  }
  recordEffort(run, { ...effort, testSeconds: gate?.seconds ?? 0 }, answer);
  await run.write("attempt-1/messages.json", JSON.stringify(messages, null, 2) + "\n");
}

/** Runs one task in a candidate. Bad input throws; from then on, whatever happens is the run's status. */
export async function runAgent(given: Job, request: AgentRequest): Promise<Run> {
  const guard = await PathGuard.open(given.root);
  const packet = await packetOf(guard, request);
  const guidance = await gatherGuidance(given, request);
  const { apply, onStart } = request;
  const spec = { kind: "agent", packet, text: `${packet.goal}\n`, apply, onStart } as const;
  return await startRun(given, spec, (held, run) => {
    const job = logged({
      ...held,
      emit(event) {
        if (event.type === "warning") run.warn(event.message);
        held.emit(event);
      },
    }, run.id);
    job.emit({ type: "run_started", run: run.id, files: pathsOf(packet.files) });
    return work(job, run, request, guard, guidance);
  });
}
