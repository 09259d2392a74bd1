// Installs this checkout with no release and no compiler: the app, a copy of this Deno, and a script to start them.
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { invalid } from "../src/core/errors.ts";
import { ifExists } from "../src/core/files.ts";
import { homeFolder } from "../src/core/platform.ts";
import { runAttached } from "../src/core/process.ts";
import { buildApp } from "./release/app.ts";
import { denoName, launcher } from "./release/launcher.ts";
import { PROGRAM, ROOT, runScript, say, scratchFolder } from "./release/project.ts";

const USAGE = "deno task install [--dir FOLDER] [--modify-path | --no-modify-path]";
const { os } = Deno.build;
const env = Deno.env.toObject();

function installFolder(given = env.LEX_INSTALL_DIR): string {
  // `deno task` has moved to the checkout, and a relative folder is meant from where the user stood.
  if (given) return resolve(env.INIT_CWD ?? ".", given);
  const home = homeFolder(env);
  if (!home) throw invalid("No home folder is set", "Name a folder with --dir.");
  return join(home, ".local", "bin");
}

/** The release's installer does the rest: the name `lex`, PATH and the next step. */
function installerArgv(program: string, folder: string, pathFlags: string[]): string[] {
  if (os !== "windows") {
    const flags = pathFlags.map((flag) => `--${flag}`);
    return ["sh", join(ROOT, "installers", "install.sh"), "--program", program, "--dir", folder, ...flags];
  }
  const flags = pathFlags.map((flag) => `-${flag.replaceAll("-", "")}`);
  const script = [
    "-NoProfile",
    "-ExecutionPolicy",
    "Bypass",
    "-File",
    join(ROOT, "installers", "install.ps1"),
  ];
  return ["powershell", ...script, "-Program", program, "-Dir", folder, ...flags];
}

await runScript(USAGE, async () => {
  const { values: { dir, ...pathFlags } } = parseArgs({
    options: {
      dir: { type: "string" },
      "modify-path": { type: "boolean" },
      "no-modify-path": { type: "boolean" },
    },
  });
  const folder = installFolder(dir);
  say(`Building ${PROGRAM}`);
  await using scratch = await scratchFolder(folder);
  const [staged, app] = [join(scratch.path, "app"), join(folder, `.${PROGRAM}`)];
  await buildApp(staged);
  await Deno.copyFile(Deno.execPath(), join(staged, denoName(os)));
  await ifExists(Deno.rename(app, join(scratch.path, "earlier")));
  await Deno.rename(staged, app);

  const { name, text } = launcher(app, os);
  await Deno.writeTextFile(join(scratch.path, name), text);
  Deno.exitCode = await runAttached(installerArgv(join(scratch.path, name), folder, Object.keys(pathFlags)), {
    env,
  });
});
