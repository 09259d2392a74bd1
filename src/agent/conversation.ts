import type { Mode } from "../core/config/agent_settings.ts";
import type { ServerState } from "../core/events/agent.ts";
import type { ChatRequest, Message, Model, ModelInfo, ToolSpec, Usage } from "../model/model.ts";
import type { Run } from "../run/record/run.ts";
import type { Approve } from "./tools/approval.ts";

/** A tool that the front supplies. Arguments are checked against `parameters` before `run` sees them. */
export interface ExtraTool extends ToolSpec {
  /** A tool that changes something is offered in `build` alone, and needs approval. */
  changes: boolean;
  /** What it returns, or the `LexError` that it throws, is told to the model. */
  run(args: Record<string, unknown>, signal: AbortSignal): string | Promise<string>;
}

export interface Counters {
  turns: number;
  steps: number;
  toolCalls: number;
  tokens: Usage;
  modelSeconds: number;
}

/** All that a conversation is, as plain data: stored and handed back, it goes on where it was. */
export interface ConversationState {
  /** Without the system prompt, and never shortened. Within a conversation they are only appended to. */
  messages: Message[];
  mode: Mode;
  /** Unset, routing chooses for each turn. */
  pinnedModel?: string;
  /** The model that answered last. */
  model?: string;
  profile?: string;
  /** The skills that were loaded by name, besides the profile's. */
  skills: string[];
  counters: Counters;
  context: { tokens: number; of: number };
  /** The runs of the turns that changed files, oldest first. */
  runs: string[];
}

export interface ConversationOptions {
  /** What is left out starts fresh. A tool call that has no result is answered as interrupted. */
  state?: Partial<ConversationState>;
  /** Asked before each write, command, MCP call and changing extra tool. Unset, these are refused. */
  approve?: Approve;
  /** Called, and awaited, after each new message and each switch. */
  onStep?(state: ConversationState): void | Promise<void>;
  tools?: ExtraTool[];
}

export interface Turn {
  /** `stuck`: the model kept repeating a call, or kept sending unusable replies. */
  ending: "finished" | "cancelled" | "out_of_steps" | "out_of_time" | "stuck";
  /** Of a finished turn. It is the last message too, and was sent as `reply_finished`. */
  answer: string;
  /** Why it did not finish, and what to do. */
  message: string;
  /** The turn's edits, when it made any: an applied run of kind `chat`, which `undoRun` takes back. */
  run?: Run;
}

/** A profile or a skill. */
export interface Described {
  name: string;
  description: string;
}

/**
 * The agent on the working tree; `openConversation` makes one. Events go to the job's `emit`.
 * One turn runs at a time, and a switch holds from the next. A switch to an unknown name throws.
 */
export interface Conversation extends AsyncDisposable {
  /** A copy. */
  readonly state: ConversationState;
  /** Starts again from `state`, keeping the MCP connections. */
  restore(state: Partial<ConversationState>): void;
  /**
   * One turn, whose commands end with it. `context` is shown to the model for this turn alone.
   * An abort ends it as `cancelled`. A failing model server throws, with the messages and edits so far kept.
   */
  send(text: string, options?: { signal?: AbortSignal; context?: string }): Promise<Turn>;
  /** One reply from the conversation's model, with no tools, history or events. */
  complete(
    request: Pick<ChatRequest, "messages" | "maxOutputTokens" | "format">,
    signal: AbortSignal,
  ): Promise<
    string
  >;
  setMode(mode: Mode): Promise<void>;
  /** Undefined goes back to routing. */
  setModel(tag: string | undefined): Promise<void>;
  setProfile(name: string | undefined): Promise<void>;
  loadSkill(name: string): Promise<void>;
  unloadSkill(name: string): Promise<void>;
  /** The pinned model, else the last one used, else what routing would choose now. */
  currentModel(): Promise<Model>;
  /** The installed local models that can chat. */
  listModels(): Promise<ModelInfo[]>;
  listProfiles(): Promise<Described[]>;
  listSkills(): Promise<Described[]>;
  servers(): ServerState[];
  /** Tries the failed MCP servers again at once. `server_changed` events follow. */
  retryServers(): void;
}
