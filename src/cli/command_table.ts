import type { DefineCommand } from "./context.ts";

export interface CommandEntry {
  name: string;
  alias?: string;
  group: "Jobs" | "Runs" | "This machine" | "Other ways to work";
  summary: string;
  /** Its stdout belongs to a protocol, a screen or a shell, so it takes no `--json`. */
  ownsStdout?: boolean;
  load(): Promise<{ default: DefineCommand }>;
}

type Row = [name: string, summary: string, load: CommandEntry["load"], more?: Partial<CommandEntry>];

const inGroup = (group: CommandEntry["group"], rows: Row[]): CommandEntry[] =>
  rows.map(([name, summary, load, more]) => ({ name, summary, load, group, ...more }));

/** A command's module loads only when it is called, which keeps start-up short. */
export const COMMANDS: CommandEntry[] = [
  ...inGroup("Jobs", [
    ["fix", "Make a failing command pass", () => import("./commands/fix.ts")],
    ["sweep", "Make one change in every place", () => import("./commands/sweep.ts")],
    ["cover", "Write tests that catch faults", () => import("./commands/cover.ts")],
    ["exec", "Write and test one change that you describe", () => import("./commands/exec.ts")],
  ]),
  ...inGroup("Runs", [
    ["status", "Show whether lex is ready, and the last run", () => import("./commands/status.ts")],
    ["diff", "Show a run's change", () => import("./commands/diff.ts")],
    ["runs", "List this repository's runs", () => import("./commands/runs.ts")],
    ["show", "Show a run's summary, diff or log", () => import("./commands/show.ts")],
    ["wait", "Wait for a detached run", () => import("./commands/wait.ts")],
    ["cancel", "Stop a run", () => import("./commands/cancel.ts")],
    ["verify", "Test a run's change again", () => import("./commands/verify.ts")],
    ["repair", "Give the model one more attempt", () => import("./commands/repair.ts")],
    ["audit", "Have a strong model review runs", () => import("./commands/audit.ts")],
    ["finish", "Record how a run ended", () => import("./commands/finish.ts")],
    ["apply", "Write a run's change to your files", () => import("./commands/apply.ts")],
    ["undo", "Take an applied run back", () => import("./commands/undo.ts")],
    ["report", "Show whether delegating paid", () => import("./commands/report.ts")],
  ]),
  ...inGroup("This machine", [
    ["setup", "Set up Ollama, a model and your agents", () => import("./commands/setup.ts"), {
      alias: "init",
    }],
    ["check", "Say in one line whether lex is ready", () => import("./commands/check.ts")],
    ["doctor", "Check every part in turn", () => import("./commands/doctor.ts")],
    ["models", "Rank models for this machine", () => import("./commands/models.ts")],
    ["switch", "Get a model and make it the default", () => import("./commands/switch.ts")],
    ["bench", "Measure your models", () => import("./commands/bench.ts")],
    ["config", "Show or change settings", () => import("./commands/config.ts")],
    ["allow", "Let this repository's tests reach more", () => import("./commands/allow.ts")],
    ["logs", "Show the agent's log", () => import("./commands/logs.ts")],
    ["uninstall", "Remove what setup wrote", () => import("./commands/uninstall.ts")],
    ["completions", "Print a completion script for your shell", () => import("./commands/completions.ts"), {
      ownsStdout: true,
    }],
  ]),
  ...inGroup("Other ways to work", [
    ["packet", "Start a task file, or check one", () => import("./commands/packet.ts")],
    ["mcp", "Serve lex's tools to a host agent", () => import("./commands/mcp.ts"), { ownsStdout: true }],
    ["agent", "Let the local model work with tools", () => import("./commands/agent.ts")],
    ["chat", "Talk with the local agent", () => import("./commands/chat.ts"), { ownsStdout: true }],
  ]),
];

export const commandNamed = (name: string): CommandEntry | undefined =>
  COMMANDS.find((each) => each.name === name || each.alias === name);
