import { Buffer } from "node:buffer";
import type { runCli } from "../../src/cli/run_cli.ts";
import type { Project } from "../support/project.ts";

/** Drives one version of lex in this process, as if it had been started in the project's root. */
export function cliOf(run: typeof runCli, project: Project) {
  async function lex(...args: string[]) {
    const capture = (chunks: Buffer[]) => (bytes: Uint8Array) =>
      chunks.push(Buffer.from(bytes)) && bytes.length;
    const [stdout, stderr]: [Buffer[], Buffer[]] = [[], []];
    const { cwd, addSignalListener } = Deno;
    const [writeOut, writeErr] = [Deno.stdout.writeSync, Deno.stderr.writeSync];
    // A real chdir, or a real signal handler, would reach the test files that run beside this one.
    Object.assign(Deno, { cwd: () => project.root, addSignalListener() {} });
    Deno.stdout.writeSync = capture(stdout);
    Deno.stderr.writeSync = capture(stderr);
    try {
      const code = await run(args, project.env);
      return { code, stdout: Buffer.concat(stdout).toString(), stderr: Buffer.concat(stderr).toString() };
    } finally {
      Object.assign(Deno, { cwd, addSignalListener });
      [Deno.stdout.writeSync, Deno.stderr.writeSync] = [writeOut, writeErr];
    }
  }

  /** The output of a command that must end with `code`. */
  async function text(args: string[], code = 0): Promise<string> {
    const result = await lex(...args);
    if (result.code === code) return result.stdout;
    throw new Error(
      `lex ${args.join(" ")} exited ${result.code}, not ${code}:\n${result.stdout}${result.stderr}`,
    );
  }

  return {
    lex,
    text,
    json: async (args: string[], code = 0) => JSON.parse(await text([...args, "--json"], code)),
  };
}

export type Cli = ReturnType<typeof cliOf>;
