import type { Mode } from "../core/config/agent_settings.ts";
import { invalid } from "../core/errors.ts";
import { Confined } from "../core/confined.ts";
import type { Job } from "../core/job.ts";
import { plural } from "../core/text.ts";
import type { Choice } from "../model/choice/choose.ts";
import { makeRoom } from "../model/choice/room.ts";
import type { Message, Model, Usage } from "../model/model.ts";
import { takeTurn } from "../model/turn.ts";
import { CommandTools } from "./shell/shell.ts";
import type { Workplace } from "./workplaces/workplace.ts";
import { type Guidance, guidanceWithin, skillTools } from "./guidance/guidance.ts";
import { type PromptWindow, shownMessages } from "./chat/window.ts";
import type { ChatInput, LoopHost, LoopOutcome } from "./loop/host.ts";
import type { Servers } from "./mcp_clients/servers.ts";
import { readGrammar } from "../core/runtime.ts";
import { grantedReads } from "../workspace/snapshot.ts";
import type { LoopTask } from "./loop.worker.ts";
import type { Permit } from "./tools/approval.ts";
import type { WriteLimits } from "./tools/files.ts";
import { infoOf, type Tool } from "./tools/tool.ts";

/** What a task has cost so far. It is kept up to date, so that it holds whatever ends the task. */
export interface Effort {
  model: string;
  steps: number;
  tokens: Usage;
  modelSeconds: number;
}

export interface TurnPlan {
  need: { mode: Mode; task: string; previous?: string };
  choice: Choice;
  /** Ends in the task. The turn's messages are added to it. */
  messages: Message[];
  onMessage?(): Promise<void>;
  guidance: Guidance;
  /** Of a conversation, whose window is kept up to date. */
  chat?: Omit<ChatInput, "system"> & { window: PromptWindow };
  limits: WriteLimits;
  workplace: Workplace;
  servers: Servers;
  permit: Permit;
  tools: Tool[];
  effort: Effort;
  /** Why the task cannot finish yet, besides a server that was never fetched from. */
  objection?(): Promise<string | undefined>;
  isSolved?(): Promise<boolean>;
}

export interface TurnOutcome extends LoopOutcome {
  /** Whether a server was started and never fetched from. */
  unfetched: boolean;
}

export const noEffort = (): Effort => ({
  model: "",
  steps: 0,
  tokens: { prompt: 0, output: 0 },
  modelSeconds: 0,
});

/** `job`, with a signal that also aborts when `max_seconds` have passed. */
export const withDeadline = (job: Job): Job => ({
  ...job,
  signal: AbortSignal.any([job.signal, AbortSignal.timeout(job.config.settings.max_seconds * 1000)]),
});

export const outOfTime = ({ config }: Job): string =>
  `The task was not finished in ${plural(config.settings.max_seconds, "second")}`;

function lend(job: Job, plan: TurnPlan, shell: CommandTools, model: Model): LoopHost & Disposable {
  const { workplace, servers, permit, effort } = plan;
  const tools = (): Tool[] => [
    ...shell.tools,
    ...skillTools(plan.guidance),
    ...plan.tools,
    ...servers.tools(permit, job.signal),
  ];
  let server: Disposable | undefined;
  let madeRoom = false;
  const releaseServer = (): void => {
    server?.[Symbol.dispose]();
    server = undefined;
  };
  return {
    read: (path) => workplace.read(path),
    changes: () => workplace.changes(),
    write: (call, changes) => workplace.write(call, changes),
    makeFolder: (call, path) => workplace.makeFolder(call, path),
    emit(event) {
      if (event.type === "step_started") effort.steps++;
      job.emit(event);
    },
    async record(message) {
      plan.messages.push(message);
      await plan.onMessage?.();
    },
    noteShown(system, messages) {
      if (plan.chat) Object.assign(plan.chat.window, { system, messages, covers: plan.messages.length });
    },
    async takeServer() {
      server = await takeTurn(job, model.endpoint);
      if (!madeRoom) await makeRoom(job, model, plan.need.previous);
      madeRoom = true;
    },
    releaseServer,
    countReply({ prompt, output }, seconds) {
      effort.tokens = { prompt: effort.tokens.prompt + prompt, output: effort.tokens.output + output };
      effort.modelSeconds += seconds;
    },
    readGrammar,
    lentTools: () => tools().map(infoOf),
    runLent(call) {
      const tool = tools().find(({ name }) => name === call.tool);
      if (!tool) throw invalid(`${call.tool} is not there any more`, "Go on without it.");
      return tool.run(call);
    },
    isSolved: async () => shell.objection === undefined && (await plan.isSolved?.() ?? false),
    async objection() {
      if (shell.objection) return shell.objection;
      await shell.settleBackground();
      return await plan.objection?.();
    },
    [Symbol.dispose]: releaseServer,
  };
}

async function runWith(job: Job, plan: TurnPlan, shell: CommandTools, model: Model): Promise<LoopOutcome> {
  const { need: { mode, task }, messages, chat, limits, workplace, effort } = plan;
  const onShortened = (title: string): void =>
    job.emit({ type: "warning", message: `${title}: shortened to fit the context of ${model.name}.` });
  const guidance = guidanceWithin(plan.guidance, model.contextTokens, onShortened);
  const maxSteps = job.config.settings.max_steps - effort.steps;
  using confined = new Confined(job.root, model.endpoint.url);
  using host = lend(job, plan, shell, model);
  const input = {
    root: job.root,
    model,
    mode,
    task,
    messages: chat ? shownMessages(chat.window, messages) : messages,
    chat: chat &&
      { turnStart: chat.turnStart, sayings: chat.sayings, compact: chat.compact, system: chat.window.system },
    guidance,
    limits,
    granted: grantedReads(job),
    inPlace: workplace.inPlace,
    maxSteps,
  };
  return await confined.run<LoopTask>("agent", input, host, job.signal);
}

/** Runs the confined loop for one task, going on with the next model when one will not load. */
export async function runTurn(job: Job, plan: TurnPlan): Promise<TurnOutcome> {
  await plan.servers.ready(job.signal);
  await using shell = new CommandTools(plan.workplace, plan.permit, job);
  for (let { choice } = plan;;) {
    const { model, reason, warnings } = choice;
    for (const message of warnings) job.emit({ type: "warning", message });
    plan.effort.model = model.name;
    job.emit({ type: "model_chosen", model: model.name, reason });
    try {
      return { ...await runWith(job, plan, shell, model), unfetched: shell.objection !== undefined };
    } catch (error) {
      choice = await choice.instead(error);
      plan.effort.steps--;
    }
  }
}
