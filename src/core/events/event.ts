import type { AgentEvent } from "./agent.ts";
import type { RunEvent } from "./run.ts";
import type { SetupEvent } from "./setup.ts";

/** Events are plain data, with no colour or layout. Each front draws them in its own way. */
export type LexEvent = RunEvent | AgentEvent | SetupEvent;
export type Emit = (event: LexEvent) => void;
