import { explain, invalid, toLexError } from "../../core/errors.ts";
import type { Remote } from "../../core/confined.ts";
import { nearest } from "../../core/nearest.ts";
import { clip, withinTokens } from "../../core/text.ts";
import type { ToolCall, ToolSpec } from "../../model/model.ts";
import { workerSyntax } from "../../syntax/worker_syntax.ts";
import { checkArguments } from "../tools/check_arguments.ts";
import { editTools } from "../tools/edit_tools.ts";
import type { Files } from "../tools/files.ts";
import { diffTool, readTools } from "../tools/read_tools.ts";
import { INTERRUPTED, type Tool, type ToolResult } from "../tools/tool.ts";
import { FINISH } from "./described_tools.ts";
import type { LoopHost, LoopInput } from "./host.ts";

const MAX_RESULT_TOKENS = 4000;
const RESULTS_PER_CONTEXT = 5;

const specsOf = (tools: readonly Tool[]): ToolSpec[] =>
  [...tools, FINISH].map(({ name, description, parameters }) => ({ name, description, parameters }));

/** The tools of one task: which the model is shown, which the mode allows, and how much they may say. */
export class Toolbox {
  readonly #maxTokens: number;
  readonly #own: Tool[];
  #lent: Tool[] = [];

  constructor(
    private readonly input: LoopInput,
    files: Files,
    private readonly host: Remote<LoopHost>,
  ) {
    this.#maxTokens = Math.min(
      MAX_RESULT_TOKENS,
      Math.floor(input.model.contextTokens / RESULTS_PER_CONTEXT),
    );
    this.#own = [
      ...readTools(files, this.#maxTokens),
      ...editTools(files, workerSyntax(host), input),
      diffTool(files, input.mode !== "build"),
    ];
  }

  /** Looks again at what there is, since processes start and MCP servers come and go. */
  async refresh(): Promise<void> {
    this.#lent = (await this.host.lentTools()).map((info) => ({ ...info, run: this.host.runLent }));
  }

  get #tools(): Tool[] {
    return [...this.#own, ...this.#lent];
  }

  get names(): string[] {
    return [...this.#tools, FINISH].map(({ name }) => name);
  }

  /** Those that are of use now. */
  get offered(): ToolSpec[] {
    return specsOf(this.#tools.filter((tool) => this.#allows(tool) && !tool.dormant));
  }

  /** The tools stand at the start of a prompt, so a chat describes them all, whatever the mode. */
  get described(): ToolSpec[] {
    return this.input.chat ? specsOf(this.#tools) : this.offered;
  }

  effectOf(name: string): Tool["effect"] | undefined {
    return this.#tools.find((tool) => tool.name === name)?.effect;
  }

  /** Whatever goes wrong is the result, for the model to read. */
  async run({ id, name, arguments: sent }: ToolCall): Promise<ToolResult> {
    let result: ToolResult;
    try {
      const tool = this.#find(name);
      result = await tool.run({ id, tool: name, arguments: checkArguments(tool, sent) });
    } catch (error) {
      const failure = toLexError(error);
      result = { ok: false, output: failure.status === "cancelled" ? INTERRUPTED : explain(failure) };
    }
    return { ...result, output: this.bounded(result.output) };
  }

  bounded(text: string): string {
    return withinTokens(text, this.#maxTokens);
  }

  #allows(tool: Tool): boolean {
    return this.input.mode === "build" || tool.effect === "reads";
  }

  #find(name: string): Tool {
    const tool = this.#tools.find((each) => each.name === name);
    if (tool && this.#allows(tool)) return tool;
    const offered = this.offered.map((each) => each.name);
    const choice = `The tools are: ${offered.join(", ")}.`;
    if (tool) throw invalid(`${name} is refused: ${this.input.mode} mode only reads`, choice);
    throw invalid(
      `There is no tool "${clip(name, 60)}"`,
      `Did you mean ${nearest(name, offered)}? ${choice}`,
    );
  }
}
