import { MAX_ATTEMPTS } from "../config/limits.ts";
import { plural } from "../text.ts";
import { describeAgentEvent } from "./agent.ts";
import type { Description } from "./description.ts";
import type { LexEvent } from "./event.ts";
import { describeSetupEvent } from "./setup.ts";
import { formatDuration } from "../units.ts";

const BAR_WIDTH = 20;
const STAGES = {
  before: "Testing before the change",
  change: "Testing the change",
  broken: "Checking that the tests reach the change",
  probed: "Tracing what each test runs",
  holdout: "Running the holdout",
  format: "Formatting",
} as const;

/** An event in a few words, for every front that shows progress as text; undefined when there is nothing to say. */
export function describe(event: LexEvent): Description | undefined {
  switch (event.type) {
    case "run_started":
      return { text: `Run ${event.run}: ${event.files.join(", ") || "looking for the work"}`, passing: true };
    case "warning":
      return { text: `Warning: ${event.message}` };
    case "waiting":
      return { text: `Waiting for ${event.for}` };
    case "testing":
      return { text: `${STAGES[event.stage]}: ${event.command}`, passing: true };
    case "tested":
      return { text: event.passed ? "Tests passed" : "Tests failed", passing: true };
    case "attempt_started": {
      // Nobody can ask for more, so a higher count is only the ceiling of a run that its time will end.
      const of = event.of > MAX_ATTEMPTS ? "" : ` of ${event.of}`;
      return {
        text: `Attempt ${event.attempt}${of}: ${event.model} reads about ${event.promptTokens} tokens`,
      };
    }
    case "generating":
      return { text: `${plural(event.outputTokens, "token")}, ${Math.round(event.seconds)}s`, passing: true };
    case "attempt_failed":
      return { text: `Attempt ${event.attempt} failed: ${event.why}` };
    case "reply_unusable":
      return { text: `No usable edit: ${event.problem.split("\n")[0]}` };
    case "sites": {
      const { done, found, secondsLeft } = event;
      const bar = "#".repeat(Math.round(BAR_WIDTH * done / Math.max(1, found))).padEnd(BAR_WIDTH, "-");
      const time = secondsLeft ? `, about ${formatDuration(secondsLeft)} left` : "";
      return { text: `[${bar}] ${done} of ${found} done${time}`, passing: true };
    }
    case "covering": {
      const { subject, kept, alive } = event;
      const text = alive === undefined
        ? `Planting faults in ${subject}`
        : `Writing tests for ${subject}: ${kept} kept, ${plural(alive, "mutant")} alive`;
      return { text, passing: true };
    }
    case "auditing":
      return { text: `Auditing with ${event.auditor}` };
    case "setup_step":
    case "transfer":
      return describeSetupEvent(event);
    default:
      return describeAgentEvent(event);
  }
}
