import { join } from "node:path";
import { type Env, homeFolder } from "../../core/platform.ts";

export const HOST_IDS = ["claude", "codex", "cursor", "windsurf", "gemini", "opencode", "copilot"] as const;
export type HostId = (typeof HOST_IDS)[number];
export type InstallScope = "user" | "project";

export const SKILL_NAME = "local-executor-pipeline";
export const AUDITOR_NAME = "lex-auditor";
export const SERVER_NAME = "lex";

/** The limit on one tool call that lex asks for, where a host's own is short and progress does not extend it. */
const CALL_SECONDS = 1800;

/** How a host starts `lex mcp`. */
export interface McpLaunch {
  command: string;
  args: string[];
  env?: Record<string, string>;
  /** Names of the variables that lex reads, for a host that passes on no others. */
  variables: string[];
}

/** Where one host looks, in one scope. Of several names for a file, the first in use is taken, else the last. */
export interface Layout {
  skills: string;
  servers: string[];
  /** For a host that honours a read-only subagent. */
  auditor?: string;
  /** For a host whose model is not shown a skill's description. */
  instructions?: string[];
  /** What `local-executor` 0.1 put here. */
  superseded?: string[];
}

export interface Host {
  name: string;
  /** It is installed when one of these is on PATH, or one of its own folders exists. */
  commands: string[];
  user(places: Places): Layout & { folders: string[] };
  /** From the repository's root. */
  project: Layout;
  serversKey: string;
  server(launch: McpLaunch): Record<string, unknown>;
  /** The subagent's front matter, besides its name and description. */
  auditor?: string[];
}

export interface Places {
  home: string;
  /** `~/.config`, or what stands for it. */
  config: string;
  /** As `config`, but `%APPDATA%` on Windows. */
  appData: string;
  env: Env;
}

export function placesOf(env: Env): Places | undefined {
  const home = homeFolder(env);
  if (!home) return undefined;
  const config = env.XDG_CONFIG_HOME || join(home, ".config");
  return { home, config, appData: Deno.build.os === "windows" && env.APPDATA || config, env };
}

const plainServer = ({ command, args, env }: McpLaunch): Record<string, unknown> => ({ command, args, env });

export const CALL_SECONDS_FLAG = "--call-seconds";

const patient = (launch: McpLaunch): McpLaunch => ({
  ...launch,
  args: [...launch.args, CALL_SECONDS_FLAG, `${CALL_SECONDS}`],
});

const oldSkillParts = (skills: string): string[] =>
  ["core", "runtime"].map((part) => join(skills, SKILL_NAME, part));

export const HOSTS: Record<HostId, Host> = {
  claude: {
    name: "Claude Code",
    commands: ["claude"],
    user({ home, env }) {
      const folder = env.CLAUDE_CONFIG_DIR || join(home, ".claude");
      return {
        folders: [folder],
        skills: join(folder, "skills"),
        servers: [join(env.CLAUDE_CONFIG_DIR || home, ".claude.json")],
        auditor: join(folder, "agents", `${AUDITOR_NAME}.md`),
        superseded: oldSkillParts(join(folder, "skills")),
      };
    },
    project: {
      skills: ".claude/skills",
      servers: [".mcp.json"],
      auditor: `.claude/agents/${AUDITOR_NAME}.md`,
      superseded: oldSkillParts(".claude/skills"),
    },
    serversKey: "mcpServers",
    server: (launch) => ({ type: "stdio", ...plainServer(launch) }),
    auditor: ["tools: Read, Grep, Glob", "model: opus"],
  },
  codex: {
    name: "Codex",
    commands: ["codex"],
    user({ home, env }) {
      const folder = env.CODEX_HOME || join(home, ".codex");
      return {
        folders: [folder],
        skills: join(home, ".agents", "skills"),
        servers: [join(folder, "config.toml")],
        instructions: [join(folder, "AGENTS.override.md"), join(folder, "AGENTS.md")],
        superseded: [join(folder, "skills", SKILL_NAME)],
      };
    },
    project: { skills: ".agents/skills", servers: [".codex/config.toml"], instructions: ["AGENTS.md"] },
    serversKey: "mcp_servers",
    server: (launch) => ({
      ...plainServer(patient(launch)),
      // With CODEX_HOME, an audit by Codex finds the same login.
      env_vars: [...launch.variables, "CODEX_HOME"],
      tool_timeout_sec: CALL_SECONDS,
    }),
  },
  cursor: {
    name: "Cursor",
    commands: ["cursor", "cursor-agent"],
    user: ({ home }) => ({
      folders: [join(home, ".cursor")],
      skills: join(home, ".agents", "skills"),
      servers: [join(home, ".cursor", "mcp.json")],
      auditor: join(home, ".cursor", "agents", `${AUDITOR_NAME}.md`),
    }),
    project: {
      skills: ".agents/skills",
      servers: [".cursor/mcp.json"],
      auditor: `.cursor/agents/${AUDITOR_NAME}.md`,
      superseded: [".cursor/rules/local-executor.mdc"],
    },
    serversKey: "mcpServers",
    server: plainServer,
    auditor: ["model: inherit", "readonly: true"],
  },
  windsurf: {
    name: "Windsurf",
    commands: ["windsurf", "devin"],
    user({ home, appData }) {
      const folders = [join(home, ".codeium", "windsurf"), join(appData, "devin")];
      return {
        folders,
        skills: join(home, ".agents", "skills"),
        // Where both exist, the newer place is the one that it reads.
        servers: [folders[1]!, ...folders].map((folder) => join(folder, "mcp_config.json")),
      };
    },
    project: {
      skills: ".agents/skills",
      servers: [".devin/mcp_config.json"],
      superseded: [".windsurf/rules/local-executor.md"],
    },
    serversKey: "mcpServers",
    server: plainServer,
  },
  gemini: {
    name: "Gemini CLI",
    commands: ["gemini"],
    user({ home, env }) {
      const base = env.GEMINI_CLI_HOME || home;
      return {
        folders: [join(base, ".gemini")],
        skills: join(base, ".agents", "skills"),
        servers: [join(base, ".gemini", "settings.json")],
        auditor: join(base, ".gemini", "agents", `${AUDITOR_NAME}.md`),
      };
    },
    project: {
      skills: ".agents/skills",
      servers: [".gemini/settings.json"],
      auditor: `.gemini/agents/${AUDITOR_NAME}.md`,
    },
    serversKey: "mcpServers",
    server: (launch) => ({ ...plainServer(patient(launch)), timeout: CALL_SECONDS * 1000 }),
    auditor: ["tools: [read_file, grep_search, glob]"],
  },
  opencode: {
    name: "OpenCode",
    commands: ["opencode"],
    user({ home, config, env }) {
      const folder = env.OPENCODE_CONFIG_DIR || join(config, "opencode");
      return {
        folders: [folder],
        skills: join(home, ".agents", "skills"),
        servers: [join(folder, "opencode.jsonc"), join(folder, "opencode.json")],
        auditor: join(folder, "agents", `${AUDITOR_NAME}.md`),
      };
    },
    project: {
      skills: ".agents/skills",
      servers: ["opencode.jsonc", "opencode.json"],
      auditor: `.opencode/agents/${AUDITOR_NAME}.md`,
    },
    serversKey: "mcp",
    server: ({ command, args, env }) => ({ type: "local", command: [command, ...args], environment: env }),
    auditor: ["mode: all", "permission:", '  "*": deny', "  read: allow", "  grep: allow", "  glob: allow"],
  },
  copilot: {
    name: "Copilot CLI",
    commands: ["copilot"],
    user({ home, env }) {
      const folder = env.COPILOT_HOME || join(home, ".copilot");
      return {
        folders: [folder],
        // With COPILOT_HOME set, Copilot passes over ~/.agents.
        skills: join(env.COPILOT_HOME || join(home, ".agents"), "skills"),
        servers: [join(folder, "mcp-config.json")],
        auditor: join(folder, "agents", `${AUDITOR_NAME}.agent.md`),
      };
    },
    project: {
      skills: ".agents/skills",
      servers: [".mcp.json"],
      auditor: `.github/agents/${AUDITOR_NAME}.agent.md`,
    },
    serversKey: "mcpServers",
    server: (launch) => ({ type: "stdio", ...plainServer(launch) }),
    auditor: ["tools: [view, grep, glob]"],
  },
};
