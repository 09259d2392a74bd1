import { join } from "node:path";
import { runProcess } from "../../src/core/process.ts";
import { fenced } from "../../src/core/text.ts";
import { fileWith } from "../sets/task.ts";
import { makeVenv, provided } from "../tools.ts";
import { type Trial, untilPassing, type Way } from "./way.ts";

const AIDER_VERSION = "0.86.2";

/** Nothing that reaches the network, runs a model's command, or reads the user's own settings. */
const FLAGS = [
  "--yes-always",
  "--no-analytics",
  "--no-check-update",
  "--no-show-release-notes",
  "--no-show-model-warnings",
  "--no-detect-urls",
  "--disable-playwright",
  "--no-suggest-shell-commands",
  "--no-auto-lint",
  "--no-auto-commits",
  "--no-gitignore",
  "--no-pretty",
  "--no-fancy-input",
  // Else it asks the model to summarise the talk, after the edit is made.
  "--max-chat-history-tokens=1000000",
];

type Setting = Omit<Trial, "task" | "attempts">;

const install = (): Promise<string> =>
  provided(`aider-${AIDER_VERSION}`, (folder) => makeVenv(folder, `aider-chat==${AIDER_VERSION}`));

/** Tells aider the model's limits, which it would otherwise download, and gives it the others' settings. */
async function modelFlags({ model, project: { home } }: Setting): Promise<string[]> {
  const name = `ollama_chat/${model.name}`;
  const files = {
    "model-metadata-file": {
      [name]: { max_input_tokens: model.contextTokens, litellm_provider: "ollama_chat", mode: "chat" },
    },
    "model-settings-file": [
      { name, use_temperature: model.temperature, extra_params: { num_ctx: model.contextTokens } },
    ],
  };
  const flags = ["--model", name];
  for (const [flag, content] of Object.entries(files)) {
    await Deno.writeTextFile(join(home, flag), JSON.stringify(content));
    flags.push(`--${flag}`, join(home, flag));
  }
  return flags;
}

/** `files` are the last of its arguments. */
export async function askAider(trial: Setting, words: string[]): Promise<void> {
  const { project, model, signal } = trial;
  // Whatever aider asks of another host comes here, and is refused.
  const dialled: string[] = [];
  await using proxy = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, ({ url }) => {
    dialled.push(url);
    return new Response(null, { status: 403 });
  });
  const refuser = `http://127.0.0.1:${proxy.addr.port}`;
  const env = {
    PATH: "/usr/bin:/bin",
    HOME: project.home,
    OLLAMA_API_BASE: model.endpoint.url,
    LITELLM_LOCAL_MODEL_COST_MAP: "True",
    BROWSER: "true",
    HTTP_PROXY: refuser,
    HTTPS_PROXY: refuser,
    NO_PROXY: new URL(model.endpoint.url).hostname,
  };
  const argv = [join(await install(), "bin", "aider"), ...FLAGS, ...await modelFlags(trial), ...words];
  const { code, output } = await runProcess(argv, { cwd: project.root, env, signal });
  signal.throwIfAborted();
  if (dialled.length > 0) throw new Error(`aider tried to reach ${dialled.join(", ")}`);
  if (code !== 0 || /^litellm\.\w+Error/m.test(output)) throw new Error(`aider could not run:\n${output}`);
}

/** aider in the edit format that it picks for a model that it does not know, which is the whole file. */
export const aider: Way = {
  prepare: install,
  rightReply: (task) => `${task.path}\n${fenced(fileWith(task, task.right))}\n`,
  solve: (trial) =>
    untilPassing(trial, async (feedback) => {
      const { task, project } = trial;
      const before = await project.read(task.path);
      const message = `${task.goal}\n\n${feedback}`.trim();
      await askAider(trial, ["--message", message, "--read", task.shown.path, task.path]);
      // It may edit a file that it was given only to read.
      await project.write({ ...task.files, [task.shown.path]: task.shown.text });
      return await project.read(task.path) === before ? "unchanged" : undefined;
    }),
};
