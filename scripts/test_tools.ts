import { delimiter, dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { ifExists } from "../src/core/files.ts";
import { type Env, shellQuote } from "../src/core/platform.ts";
import { findProgram, runProcess } from "../src/core/process.ts";
import { write } from "../src/cli/output.ts";

const TOOLS = fileURLToPath(new URL("../.tools", import.meta.url));
const INSTALL_TIMEOUT_MS = 15 * 60_000;

/** Programs that tests run, with the conda-forge package that has each. */
const PACKAGES: Record<string, Record<string, string>> = {
  default: {
    ...Deno.build.os === "linux" ? { bwrap: "bubblewrap" } : {},
    tmux: "tmux",
    shellcheck: "shellcheck",
    flex: "flex",
    zsh: "zsh",
    fish: "fish",
    pwsh: "powershell",
    actionlint: "actionlint",
  },
  live: { ...Deno.build.os === "linux" ? { bwrap: "bubblewrap" } : {}, "llama-server": "llama.cpp=*=cpu*" },
};

async function install(program: string, spec: string, env: Env): Promise<boolean> {
  const manager = await findProgram("micromamba", env) ?? await findProgram("conda", env);
  if (!manager || Deno.build.os === "windows") return false;
  write(Deno.stderr, `Installing ${program} into .tools\n`);
  const prefix = join(TOOLS, "conda", program);
  await ifExists(Deno.remove(prefix, { recursive: true }));
  const argv = [
    manager,
    "create",
    "--yes",
    "--quiet",
    "--prefix",
    prefix,
    "--override-channels",
    "-c",
    "conda-forge",
    spec,
  ];
  const { code, output } = await runProcess(argv, { env, timeoutMs: INSTALL_TIMEOUT_MS });
  if (code !== 0) write(Deno.stderr, output);
  // Only the program itself goes on PATH, and not the Python or shell that its package may bring.
  const [real, link] = [join(prefix, "bin", program), join(TOOLS, "bin", program)];
  await Deno.mkdir(dirname(link), { recursive: true });
  await ifExists(Deno.remove(link));
  // Not a symbolic link: some programs are scripts that look for their files beside the path they were called by.
  if (code === 0) {
    await Deno.writeTextFile(link, `#!/bin/sh\nexec ${shellQuote(real)} "$@"\n`, { mode: 0o755 });
  }
  return code === 0;
}

/** The environment for a suite, with the programs that it needs, as far as they can be had without root. */
export async function withTestTools(suite: string, outer: Env): Promise<Env> {
  const env = { ...outer, PATH: [outer.PATH, dirname(Deno.execPath()), join(TOOLS, "bin")].join(delimiter) };
  for (const [program, spec] of Object.entries(PACKAGES[suite] ?? {})) {
    if (await findProgram(program, env) || await install(program, spec, env)) continue;
    write(
      Deno.stderr,
      `${program} is missing, and micromamba could not provide it: the tests that need it are skipped\n`,
    );
  }
  return env;
}
