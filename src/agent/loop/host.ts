import type { Mode } from "../../core/config/agent_settings.ts";
import type { AgentEvent } from "../../core/events/agent.ts";
import type { Message, Model, Usage } from "../../model/model.ts";
import type { GrammarHost } from "../../syntax/worker_syntax.ts";
import type { TaskFiles, WriteLimits } from "../tools/files.ts";
import type { Saying } from "./digest.ts";
import type { Call, ToolInfo, ToolResult } from "../tools/tool.ts";

/** What a turn of a conversation has that a lone task has not. */
export interface ChatInput {
  /** The system prompt of the turn before, which holds until a compaction. */
  system?: string;
  /** How many of the messages belong to earlier turns. */
  turnStart: number;
  /** All that the user said in those, however much of it has left the prompt. */
  sayings: Saying[];
  /** Set, the turn only compacts. It says what the summary must keep, and may be empty. */
  compact?: string;
}

/** All that the confined loop knows at its start. */
export interface LoopInput {
  root: string;
  model: Model;
  mode: Mode;
  /** In the user's own words. */
  task: string;
  /** The conversation so far, ending in the task or in the steps already taken for it. */
  messages: Message[];
  chat?: ChatInput;
  /** Paragraphs for the system prompt: instructions, skills and the like. */
  guidance: string[];
  limits: WriteLimits;
  /** The paths of `lex allow --read`. */
  granted: string[];
  /** Whether edits go to the user's own files rather than to a candidate. */
  inPlace: boolean;
  maxSteps: number;
}

export interface LoopOutcome {
  ending: "finished" | "out_of_steps" | "stuck";
  /** The answer, or why there is none. */
  text: string;
}

/** What the main thread lends the loop. */
export interface LoopHost extends TaskFiles, GrammarHost {
  emit(event: AgentEvent): void;
  /** Adds a message to the conversation. The loop's corrections are no part of it. */
  record(message: Message): Promise<void>;
  /** The prompt as it stands, corrections included. */
  noteShown(system: string, messages: Message[]): void;
  /** The server is held for one reply at a time, so that other runs go on during a command or a question. */
  takeServer(): Promise<void>;
  releaseServer(): void;
  countReply(tokens: Usage, seconds: number): void;
  /** The tools that need more than the Worker may do, as they stand now. */
  lentTools(): ToolInfo[];
  runLent(call: Call): Promise<ToolResult>;
  /** Whether tests that failed before the task pass now, and nothing else stands in the way of finishing. */
  isSolved(): Promise<boolean>;
  /** Why the task cannot finish yet, for the model. */
  objection(): Promise<string | undefined>;
}
