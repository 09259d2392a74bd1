/** Where the model server is. Plain data, so that it can cross into the Worker. */
export interface Endpoint {
  /** A key of the registry of servers. */
  api: string;
  /** With no final slash; for `openai`, without `/v1`. */
  url: string;
  /** Never written to a record, a log or a test's environment. */
  token?: string;
}

export interface ToolSpec {
  name: string;
  description: string;
  /** A JSON schema. */
  parameters: Record<string, unknown>;
}

export interface ToolCall {
  id: string;
  name: string;
  /** As the model sent them: an object, or the raw text when that was not JSON. */
  arguments: unknown;
}

export type Message =
  | { role: "system" | "user"; content: string }
  | { role: "assistant"; content: string; thinking?: string; toolCalls?: ToolCall[] }
  | { role: "tool"; content: string; toolName: string; toolCallId: string };

export interface ModelInfo {
  name: string;
  sizeBytes: number;
  /** Such as completion, tools, thinking and embedding. */
  capabilities: string[];
  /** The longest context that it can take, when the server says. */
  contextTokens?: number;
  /** Its number of weights, when the server or its name tells. */
  parameters?: number;
  /** How many requests the server works on at once, when it says. */
  slots?: number;
  /** Whether the server forwards it to a cloud. */
  cloud: boolean;
}

/** A model, checked against the server and ready to be asked. Plain data. */
export interface Model extends Pick<ModelInfo, "parameters" | "slots"> {
  endpoint: Endpoint;
  name: string;
  capabilities: string[];
  /** The smaller of `num_ctx` and what the model can take. */
  contextTokens: number;
  temperature: number;
  think: boolean | "low" | "medium" | "high" | "max";
  keepAlive: string | number;
  /** The longest silence that is put up with. */
  timeoutSeconds: number;
}

export interface ChatRequest {
  messages: Message[];
  maxOutputTokens: number;
  tools?: ToolSpec[];
  /** A JSON schema that the reply is held to. */
  format?: Record<string, unknown>;
  temperature?: number;
  seed?: number;
  /** How the reply starts, on a server that can go on from there. The reply's content then begins with it. */
  opening?: string;
  /** Asks for the reply's `alternatives`, which only some servers give. */
  weighs?: boolean;
  onDelta?(delta: { content: string; thinking: string }): void;
  /** Asked at each line end; true ends the reply there, as finished. */
  isComplete?(content: string): boolean;
}

export interface Usage {
  prompt: number;
  output: number;
}

/** A token that the model might have written in place of the one that stands `at` so many characters in. */
export interface Alternative {
  at: number;
  text: string;
  chance: number;
}

export interface Reply {
  content: string;
  thinking: string;
  toolCalls: ToolCall[];
  /**
   * Only `stop` is a whole reply. `length` hit the output cap, `loop` was ended for repeating itself, and `fault`
   * by an error of the server's, most often about what the model wrote.
   */
  stopReason: "stop" | "length" | "loop" | "fault";
  /** With `fault`: what the server said. */
  fault?: string;
  /** The server went on from the request's `opening`. */
  wasOpened?: true;
  alternatives?: Alternative[];
  /** The server's counts, or estimates where the reply was ended early. */
  tokens: Usage;
  seconds: number;
  /** The part of `seconds` before the first token: loading, and reading the prompt. */
  readSeconds: number;
}

/** The `code` of a `LexError` from this folder, for callers that recover. */
export type ModelErrorCode =
  | "server_down"
  | "model_missing"
  | "model_unloadable"
  | "context_overflow"
  | "tools_refused"
  | "thinking_refused"
  /** `chat` returns these two as a reply that did not finish. */
  | "bad_reply"
  | "reply_loop"
  | "stream_cut"
  | "server_busy"
  | "stalled"
  | "library_unreachable";

/** One piece of a streamed reply, whichever API sent it. */
export interface ReplyPart {
  content?: string;
  thinking?: string;
  toolCalls?: ToolCall[];
  /** The length of the pieces of tool calls that are not yet whole. */
  pendingChars?: number;
  /** Counted from the start of this piece's content. */
  alternatives?: Alternative[];
  /** Set by the closing record. */
  end?: "stop" | "length";
  tokens?: Usage;
}

export interface LoadedModel {
  name: string;
  sizeBytes: number;
  gpuBytes: number;
}

export interface PullStatus {
  status?: string;
  digest?: string;
  total?: number;
  completed?: number;
}

/** A kind of server. Callers ask whether an optional member is there, never which kind it is. */
export interface Api {
  listModels(endpoint: Endpoint, signal?: AbortSignal): Promise<ModelInfo[]>;
  describeModel(endpoint: Endpoint, name: string, signal?: AbortSignal): Promise<ModelInfo>;
  streamChat(model: Model, request: ChatRequest, signal: AbortSignal): AsyncGenerator<ReplyPart>;
  /** Set when the server does not say which models can think, and lets any be asked to. */
  anyModelMayThink?: true;
  /**
   * Its name and version, or undefined when another kind answers. Throws `server_down` when nothing does.
   * It also tells a slow server from a dead one, so one that takes a single request at a time must go without.
   */
  identify?(endpoint: Endpoint, signal: AbortSignal, timeoutMs?: number): Promise<string | undefined>;
  /** Without it, the server is taken to have its models in memory already. May tell the context that the model got. */
  load?(model: Model, signal: AbortSignal): Promise<number | void>;
  /** The text that the model would read for these messages, if the server can show it. */
  render?(model: Model, messages: Message[], signal?: AbortSignal): Promise<string | undefined>;
  unload?(endpoint: Endpoint, name: string, signal?: AbortSignal): Promise<unknown>;
  loaded?(endpoint: Endpoint, signal: AbortSignal): Promise<LoadedModel[]>;
  embed?(endpoint: Endpoint, name: string, texts: string[], signal: AbortSignal): Promise<number[][]>;
  pull?(endpoint: Endpoint, name: string, library: string, signal: AbortSignal): AsyncGenerator<PullStatus>;
  /** Why this server may run a model badly. `info` is given once it is installed. */
  cautions?(endpoint: Endpoint, tag: string, signal: AbortSignal, info?: ModelInfo): Promise<string[]>;
}
