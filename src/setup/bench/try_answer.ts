import { isDeepStrictEqual } from "node:util";
import type { Job } from "../../core/job.ts";
import { runProcess } from "../../core/process.ts";
import { selfArgv } from "../../core/runtime.ts";
import type { Exercise } from "./exercises.ts";

const ANSWER_MS = 5000;
const PROCESS_MS = 120_000;

const CALLER = `
onmessage = ({ data: { code, name, cases } }) => {
  const answer = new Function("module", "exports", code + "\\nreturn " + name)({ exports: {} }, {});
  postMessage(cases.map(([args]) => answer(...args)));
};
postMessage("ready");
`;

/** The hidden command `__try_answer`: calls a model's function in a Worker that has no permission at all. */
export async function tryAnswer(input: ReadableStream<Uint8Array>): Promise<boolean> {
  const exercise: Exercise = await new Response(input).json();
  const worker = new Worker(`data:text/javascript,${encodeURIComponent(CALLER)}`, {
    type: "module",
    deno: { permissions: "none" },
  });
  const returned = await new Promise((resolve) => {
    worker.onerror = (event) => resolve(event.preventDefault());
    worker.onmessage = () => {
      worker.onmessage = ({ data }) => resolve(data);
      setTimeout(resolve, ANSWER_MS);
      worker.postMessage(exercise);
    };
  });
  return isDeepStrictEqual(returned, exercise.cases.map(([, wanted]) => wanted));
}

/** Tries `code` in a process of its own, since a wrong answer may loop or fill the memory. */
export async function solves({ env, signal }: Job, exercise: Exercise, code: string): Promise<boolean> {
  const input = JSON.stringify({ ...exercise, code: code.replace(/^export (default )?/gm, "") });
  const result = await runProcess([...selfArgv(), "__try_answer"], {
    env,
    input,
    signal,
    timeoutMs: PROCESS_MS,
  });
  return result.code === 0;
}
