import type { Auditor } from "../../core/config/review_settings.ts";
import type { Usage } from "../../model/model.ts";

/** What a program printed, taken apart. A missing part is one that it does not report. */
export interface AuditorOutput {
  answer?: string;
  failure?: string;
  tokens?: Usage;
}

/** How to run one agent read-only, in a fresh context, with the prompt on its stdin. */
interface AuditorProgram {
  /** The names that it goes by on PATH, the surest first. */
  commands: string[];
  args(model: string | undefined): string[];
  /** Put into the empty folder that it runs in. */
  files?: Record<string, string>;
  /** Gets the JSON values that it printed; absent for a program that prints the bare answer. */
  read?(values: unknown[]): AuditorOutput;
}

/** What lies at a dotted path. */
const at = (value: unknown, path: string): unknown =>
  path.split(".").reduce((inner, key) => (inner as Record<string, unknown> | undefined)?.[key], value);
const textAt = (value: unknown, path: string): string | undefined =>
  [at(value, path)].find((found) => typeof found === "string");
const ofType = (values: unknown[], type: string): unknown[] =>
  values.filter((value) => at(value, "type") === type);
const flag = (name: string, value: string | undefined): string[] => value ? [name, value] : [];

/** Adds up counts, each named by its path in every one of `reports`. */
function usage(reports: unknown[], prompt: string[], output: string[]): Usage | undefined {
  const sum = (paths: string[]): number =>
    reports.flatMap((report) => paths.map((path) => at(report, path)))
      .reduce<number>((total, count) => total + (typeof count === "number" && count > 0 ? count : 0), 0);
  return sum(prompt) > 0 ? { prompt: sum(prompt), output: sum(output) } : undefined;
}

function readResult(values: unknown[]): AuditorOutput {
  const result = values.flat().findLast((value) => at(value, "type") === "result") ?? values.at(-1);
  const text = textAt(result, "result");
  const input = ["input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens"];
  const tokens = usage([at(result, "usage")], input, ["output_tokens"]);
  return at(result, "is_error")
    ? { failure: text ?? textAt(result, "subtype") ?? "no reason given" }
    : { answer: text, tokens };
}

const OPENCODE_AGENT = {
  description: "Reviews a change",
  mode: "all",
  permission: { "*": "deny", read: "allow", grep: "allow", glob: "allow" },
};

export const AUDITOR_PROGRAMS: Record<Auditor, AuditorProgram> = {
  claude: {
    commands: ["claude"],
    args: (model = "opus") => [
      ...["-p", "--model", model, "--safe-mode", "--tools", "Read,Grep,Glob", "--strict-mcp-config"],
      ...["--permission-mode", "dontAsk", "--no-session-persistence", "--output-format", "json"],
    ],
    read: readResult,
  },
  codex: {
    commands: ["codex"],
    args: (model) => [
      ...["exec", ...flag("-m", model), "-s", "read-only", "--ephemeral", "--skip-git-repo-check", "--json"],
      // lex's own server runs outside Codex's sandbox. Switching it off is an error unless it has a command.
      ...["-c", "mcp_servers.lex.command=lex", "-c", "mcp_servers.lex.enabled=false", "-"],
    ],
    read: (events) => ({
      answer: textAt(events.findLast((event) => at(event, "item.type") === "agent_message"), "item.text"),
      failure: textAt(ofType(events, "turn.failed").at(-1), "error.message"),
      tokens: usage(ofType(events, "turn.completed"), ["usage.input_tokens"], ["usage.output_tokens"]),
    }),
  },
  gemini: {
    commands: ["gemini"],
    args: (
      model = "pro",
    ) => ["-m", model, "-o", "json", "--skip-trust", "--allowed-mcp-server-names", "none"],
    read: ([result]) => ({
      answer: textAt(result, "response"),
      failure: textAt(result, "error.message"),
      tokens: usage(Object.values(at(result, "stats.models") ?? {}), ["tokens.prompt"], [
        "tokens.candidates",
        "tokens.thoughts",
      ]),
    }),
  },
  opencode: {
    commands: ["opencode"],
    args: (model) => ["run", "--agent", "lex-audit", ...flag("-m", model), "--format", "json"],
    files: { "opencode.json": JSON.stringify({ agent: { "lex-audit": OPENCODE_AGENT } }) },
    read: (events) => ({
      answer: textAt(ofType(events, "text").at(-1), "part.text"),
      failure: textAt(ofType(events, "error").at(-1), "error.data.message"),
      tokens: usage(
        ofType(events, "step_finish").map((event) => at(event, "part.tokens")),
        ["input", "cache.read", "cache.write"],
        ["output", "reasoning"],
      ),
    }),
  },
  copilot: {
    commands: ["copilot"],
    args: (model) => [
      ...["-s", ...flag("--model", model), "--available-tools", "view", "grep", "glob"],
      ...["--disable-builtin-mcps", "--no-ask-user"],
    ],
  },
  cursor: {
    commands: ["cursor-agent", "agent"],
    args: (model) => ["-p", "--mode", "ask", ...flag("--model", model), "--trust", "--output-format", "json"],
    read: readResult,
  },
};
