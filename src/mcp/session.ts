import { invalid } from "../core/errors.ts";
import { didYouMean } from "../core/nearest.ts";
import type { Env } from "../core/platform.ts";
import { clip } from "../core/text.ts";
import { chargePlanner } from "../run/cost/ledger.ts";
import { openJob } from "../run/open_job.ts";
import { findRun } from "../run/record/store.ts";
import { confinedRoot } from "./root.ts";
import { type McpCall, type McpTool, parseArguments, type ToolAnswer } from "./tool.ts";
import { TOOLS } from "./tools/list.ts";
import { errorAnswer, type Listener, Work } from "./work.ts";

const MAX_WARNINGS = 3;

export interface McpRequest extends Listener, Pick<McpCall, "client" | "agreed"> {
  name: string;
  args: Record<string, unknown>;
}

/** One host's connection: runs its calls, and keeps the work that a call had no time to see through. */
export class McpSession implements AsyncDisposable {
  readonly #active = new Set<Work>();
  /** By run id: work whose answer a `wait` has yet to collect. */
  readonly #unanswered = new Map<string, Work>();
  /** By run id, so that a later call need not repeat `root`. */
  readonly #roots = new Map<string, string>();
  #lastRoot?: string;
  /** Warnings about the configuration, which the planner pays for only once. */
  readonly #warned = new Set<string>();

  constructor(private readonly cwd: string, private readonly env: Env) {}

  call(request: McpRequest): Promise<ToolAnswer> {
    return this.#call(request).catch(errorAnswer);
  }

  async #call(request: McpRequest): Promise<ToolAnswer> {
    const tool = this.#toolNamed(request.name);
    const args = parseArguments(tool, request.args);
    const { root: named, run: ref } = args as { root?: string; run?: string };
    const earlier = ref === undefined ? undefined : this.#roots.get(ref) ?? this.#lastRoot;
    const root = await confinedRoot(this.cwd, named || earlier, this.env);
    const resumed = tool.name === "wait" ? this.#unanswered.get((await findRun(root, ref!)).id) : undefined;
    const work = resumed ?? this.#start(tool, root, args, request);

    const finished = await work.follow(request);
    const { run } = work;
    if (!run) return finished!;
    this.#roots.set(run.id, this.#lastRoot = root);
    if (!finished) this.#unanswered.set(run.id, work);
    else if (resumed || !tool.readOnly) this.#unanswered.delete(run.id);
    const answer = finished ?? { text: `running: run ${run.id}\nNext: wait` };
    if (!tool.selfCharging && !answer.question) {
      await chargePlanner({}, run, { written: JSON.stringify(request.args), read: answer.text });
    }
    return answer;
  }

  #toolNamed(name: string): McpTool {
    const tool = TOOLS.find((each) => each.name === name);
    if (tool) return tool;
    const names = TOOLS.map((each) => each.name);
    throw invalid(
      `There is no tool "${clip(name, 60)}"`,
      didYouMean(name, names).trimEnd() || `The tools are ${names.join(", ")}.`,
    );
  }

  #start(tool: McpTool, root: string, args: Record<string, unknown>, { client, agreed }: McpRequest): Work {
    const work = new Work(async ({ signal, emit, concerns }) => {
      const job = await openJob({ cwd: root, root, env: this.env, signal, emit });
      const answer = await tool.run({ job, client, concerns, agreed }, args);
      const news = answer.question ? [] : job.config.warnings.filter((warning) => !this.#warned.has(warning));
      for (const warning of news) this.#warned.add(warning);
      return {
        ...answer,
        text: [answer.text, ...news.slice(0, MAX_WARNINGS).map((text) => `Warning: ${text}`)].join("\n"),
      };
    });
    this.#active.add(work);
    work.answer.then(() => this.#active.delete(work));
    return work;
  }

  /** Stops all work, and waits until each run has recorded that. */
  async [Symbol.asyncDispose](): Promise<void> {
    for (const work of this.#active) work.stop();
    await Promise.all([...this.#active].map((work) => work.answer));
  }
}
