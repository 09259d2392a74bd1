import { join } from "node:path";
import { openCandidate } from "../src/candidate/open.ts";
import { invalid } from "../src/core/errors.ts";
import { Project } from "../test/support/project.ts";
import { fileWith, type Task } from "./sets/task.ts";
import { outputOf } from "./tools.ts";

/** Too big to copy for each task, and ignored by git as in any repository. */
const DEPENDENCIES = [".venv", "node_modules"];
/** Every task's tests take a second or two, unless the model has written an endless loop. */
export const TEST_TIMEOUT_SECONDS = 20;
const FEEDBACK_CHARS = 1500;

export async function commitAll({ root: cwd, env }: Project): Promise<void> {
  const git = ["git", "-c", "user.name=bench", "-c", "user.email=bench@example.invalid", "-c", "gc.auto=0"];
  for (const args of [["init", "-q"], ["add", "-A"], ["commit", "-qm", "Start"]]) {
    await outputOf([...git, ...args], { cwd, env });
  }
}

/** Scratch repositories, one for each library, reset for each task. */
export class Workshop implements AsyncDisposable {
  readonly #projects = new Map<string | undefined, Project>();

  /** A repository with the task unsolved, and no trace of the answer in its history. */
  async open(task: Task): Promise<Project> {
    const { template } = task;
    const used = this.#projects.get(template);
    const project = used ?? await Project.create();
    this.#projects.set(template, project);
    for (const { name } of await Array.fromAsync(Deno.readDir(project.root))) {
      if (!DEPENDENCIES.includes(name)) await Deno.remove(project.path(name), { recursive: true });
    }
    for await (const { name } of template ? Deno.readDir(template) : []) {
      if (used && DEPENDENCIES.includes(name)) continue;
      await outputOf(["cp", "-PRp", join(template!, name), project.root]);
    }
    await project.write({
      ...task.files,
      [task.path]: fileWith(task, task.broken),
      ".gitignore": [...DEPENDENCIES, "__pycache__", ".aider*", ""].join("\n"),
    });
    await commitAll(project);
    return project;
  }

  async [Symbol.asyncDispose](): Promise<void> {
    for (const project of this.#projects.values()) await project[Symbol.asyncDispose]();
  }
}

export interface Judgement {
  passed: boolean;
  /** The end of the output of the tests that may be shown. */
  output: string;
}

/** A model wrote the code, so its tests run in lex's sandbox. */
export async function sandboxed(project: Project, signal?: AbortSignal): ReturnType<typeof openCandidate> {
  const candidate = await openCandidate(await project.job({}, signal));
  if (candidate.sandbox !== "none") return candidate;
  await candidate[Symbol.asyncDispose]();
  throw invalid("The benchmark runs a model's code, and no sandbox works here", "Run `lex doctor`.");
}

/** Whether a library's whole suite passes. */
export async function passes(project: Project, test: string, signal?: AbortSignal): Promise<boolean> {
  await using candidate = await sandboxed(project, signal);
  return (await candidate.run(test, { timeoutMs: 300_000, signal })).code === 0;
}

/** Runs the task's tests on the repository as it is. */
export async function judge(project: Project, task: Task, signal?: AbortSignal): Promise<Judgement> {
  await using candidate = await sandboxed(project, signal);
  const options = { timeoutMs: TEST_TIMEOUT_SECONDS * 1000, signal };
  const { code, output } = await candidate.run(task.test, options);
  if (code === 0 && task.holdout && (await candidate.run(task.holdout, options)).code !== 0) {
    return { passed: false, output: "The tests that you saw pass, but others fail." };
  }
  return { passed: code === 0, output: output.slice(-FEEDBACK_CHARS) };
}
