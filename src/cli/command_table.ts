import type { DefineCommand } from "./context.ts";

export interface CommandEntry {
  name: string;
  alias?: string;
  group: "Delegate" | "Follow a run" | "This machine" | "Other fronts";
  summary: string;
  /** Its stdout belongs to a protocol, a screen or a shell, so it takes no `--json`. */
  ownsStdout?: boolean;
  load(): Promise<{ default: DefineCommand }>;
}

const inGroup = (group: CommandEntry["group"], entries: Omit<CommandEntry, "group">[]): CommandEntry[] =>
  entries.map((entry) => ({ ...entry, group }));

/** A command's module loads only when it is called, which keeps start-up short. */
export const COMMANDS: CommandEntry[] = [
  ...inGroup("Delegate", [
    {
      name: "exec",
      summary: "Have the local model write and test a change",
      load: () => import("./commands/exec.ts"),
    },
    { name: "packet", summary: "Start a packet, or check one", load: () => import("./commands/packet.ts") },
  ]),
  ...inGroup("Follow a run", [
    { name: "runs", summary: "List this repository's runs", load: () => import("./commands/runs.ts") },
    { name: "show", summary: "Show a run's summary, diff or log", load: () => import("./commands/show.ts") },
    { name: "wait", summary: "Wait for a detached run", load: () => import("./commands/wait.ts") },
    { name: "cancel", summary: "Stop a run", load: () => import("./commands/cancel.ts") },
    { name: "verify", summary: "Test a run's change again", load: () => import("./commands/verify.ts") },
    {
      name: "repair",
      summary: "Give the model one more attempt",
      load: () => import("./commands/repair.ts"),
    },
    { name: "audit", summary: "Have a strong model review runs", load: () => import("./commands/audit.ts") },
    { name: "finish", summary: "Record how a run ended", load: () => import("./commands/finish.ts") },
    {
      name: "apply",
      summary: "Write a run's change to your files",
      load: () => import("./commands/apply.ts"),
    },
    { name: "undo", summary: "Take an applied run back", load: () => import("./commands/undo.ts") },
    { name: "report", summary: "Show whether delegating paid", load: () => import("./commands/report.ts") },
  ]),
  ...inGroup("This machine", [
    {
      name: "setup",
      alias: "init",
      summary: "Set up Ollama, a model and your agents",
      load: () => import("./commands/setup.ts"),
    },
    {
      name: "check",
      summary: "Say in one line whether lex is ready",
      load: () => import("./commands/check.ts"),
    },
    { name: "doctor", summary: "Check every part in turn", load: () => import("./commands/doctor.ts") },
    { name: "models", summary: "Rank models for this machine", load: () => import("./commands/models.ts") },
    {
      name: "switch",
      summary: "Get a model and make it the default",
      load: () => import("./commands/switch.ts"),
    },
    { name: "bench", summary: "Measure your models", load: () => import("./commands/bench.ts") },
    { name: "config", summary: "Show or change settings", load: () => import("./commands/config.ts") },
    {
      name: "allow",
      summary: "Let this repository's tests reach more",
      load: () => import("./commands/allow.ts"),
    },
    { name: "logs", summary: "Show the agent's log", load: () => import("./commands/logs.ts") },
    { name: "uninstall", summary: "Remove what setup wrote", load: () => import("./commands/uninstall.ts") },
    {
      name: "completions",
      summary: "Print a completion script for your shell",
      ownsStdout: true,
      load: () => import("./commands/completions.ts"),
    },
  ]),
  ...inGroup("Other fronts", [
    {
      name: "mcp",
      summary: "Serve lex's tools to a host agent",
      ownsStdout: true,
      load: () => import("./commands/mcp.ts"),
    },
    {
      name: "agent",
      summary: "Let the local model work with tools",
      load: () => import("./commands/agent.ts"),
    },
    {
      name: "chat",
      summary: "Talk with the local agent",
      ownsStdout: true,
      load: () => import("./commands/chat.ts"),
    },
  ]),
];
