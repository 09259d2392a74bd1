import { join } from "node:path";
import { installed, installedFolder, NPM_INSTALL, online } from "../support/tools/install.ts";

const PLATFORM = `linux-${Deno.build.arch === "aarch64" ? "arm64" : "x64"}`;
const PROMPT = "Use the local model.";
const DUMMY_KEY = "dummy";
/** Some hosts soon go on without a server that is slow to start, as any is on a busy machine. */
const STARTUP_MS = 120_000;

export interface HostProgram {
  package: string;
  version: string;
  /** Under `node_modules`. */
  bin: string;
  args: string[];
  /** What points it at the mock: its environment, and the files in its home folder before lex is installed. */
  offline(url: string, root: string): { env: Record<string, string>; files?: Record<string, string> };
  /** What its model calls `delegate`. */
  delegate: { name: string; namespace?: string };
}

export const PROGRAMS = {
  claude: {
    package: "@anthropic-ai/claude-code",
    version: "2.1.358",
    bin: `@anthropic-ai/claude-code-${PLATFORM}/claude`,
    args: ["-p", PROMPT, "--allowedTools", "mcp__lex"],
    offline: (url) => ({
      env: {
        ANTHROPIC_BASE_URL: url,
        ANTHROPIC_API_KEY: DUMMY_KEY,
        CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
        CLAUDE_CODE_MCP_STARTUP_WAIT_MS: `${STARTUP_MS}`,
      },
    }),
    delegate: { name: "mcp__lex__delegate" },
  },
  codex: {
    package: "@openai/codex",
    version: "0.177.3",
    bin: "@openai/codex/bin/codex.js",
    args: ["exec", PROMPT],
    offline: (url, root) => ({
      env: { MOCK_KEY: DUMMY_KEY },
      files: {
        ".codex/config.toml": `mcp_optional_startup_grace_ms = ${STARTUP_MS}\n` +
          `model = "mock"\nmodel_provider = "mock"\n\n[model_providers.mock]\nname = "mock"\n` +
          `base_url = "${url}/v1"\nwire_api = "responses"\nenv_key = "MOCK_KEY"\n\n` +
          `[projects."${root}"]\ntrust_level = "trusted"\n`,
      },
    }),
    delegate: { name: "delegate", namespace: "mcp__lex" },
  },
  gemini: {
    package: "@google/gemini-cli",
    version: "0.72.0",
    bin: "@google/gemini-cli/bundle/gemini.js",
    args: ["-m", "pro", "--allowed-tools", "mcp_lex_*", "-p", PROMPT],
    offline: (url) => ({
      env: { GOOGLE_GEMINI_BASE_URL: url, GEMINI_API_KEY: DUMMY_KEY, GEMINI_CLI_TRUST_WORKSPACE: "true" },
      files: {
        ".gemini/settings.json": JSON.stringify({
          security: { auth: { selectedType: "gemini-api-key" } },
          privacy: { usageStatisticsEnabled: false },
        }),
      },
    }),
    delegate: { name: "mcp_lex_delegate" },
  },
  opencode: {
    package: "opencode-ai",
    version: "1.19.5",
    bin: `opencode-${PLATFORM}/bin/opencode`,
    args: ["run", "-m", "mock/mock", PROMPT],
    offline: (url) => ({
      env: { OPENCODE_DISABLE_MODELS_FETCH: "1", OPENCODE_DISABLE_AUTOUPDATE: "1" },
      files: {
        ".config/opencode/opencode.json": JSON.stringify({
          provider: {
            mock: {
              npm: "@ai-sdk/openai-compatible",
              options: { baseURL: `${url}/v1` },
              models: { mock: {} },
            },
          },
        }),
      },
    }),
    delegate: { name: "lex_delegate" },
  },
  copilot: {
    package: "@github/copilot",
    version: "1.0.102",
    bin: `@github/copilot-${PLATFORM}/copilot`,
    args: ["--allow-tool", "lex", "-p", PROMPT],
    offline: (url, root) => ({
      env: { COPILOT_OFFLINE: "true", COPILOT_PROVIDER_BASE_URL: `${url}/v1`, COPILOT_MODEL: "mock" },
      files: { ".copilot/config.json": JSON.stringify({ trustedFolders: [root] }) },
    }),
    delegate: { name: "lex-delegate" },
  },
} satisfies Record<string, HostProgram>;

/** Claude Code puts a plugin's name into those of its tools. */
export const CLAUDE_WITH_PLUGIN: HostProgram = {
  ...PROGRAMS.claude,
  args: ["-p", PROMPT, "--allowedTools", "mcp__plugin_lex_lex"],
  delegate: { name: "mcp__plugin_lex_lex__delegate" },
};

export type ProgramId = keyof typeof PROGRAMS;

const pinned = (id: ProgramId) => `${PROGRAMS[id].package}@${PROGRAMS[id].version}`;

export const binOf = (id: ProgramId) => join(installedFolder(pinned(id)), "node_modules", PROGRAMS[id].bin);

/** Installs the pinned host once, running none of its scripts, and says whether it is there. */
export async function obtain(id: ProgramId): Promise<boolean> {
  const fill = (folder: string) => online([...NPM_INSTALL, "--prefix", folder, pinned(id)]);
  return await installed(pinned(id), fill) !== undefined;
}
