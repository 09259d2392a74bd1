import { existsSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { APP_FOLDERS, buildApp } from "./release/app.ts";
import { checkListing, requiredFiles } from "./release/embedded.ts";
import { ROOT, runScript, runStep, say, scratchFolder } from "./release/project.ts";
import { targetsNamed } from "./release/targets.ts";

const USAGE = "deno task compile [TARGET... | all] [--check]";

await runScript(USAGE, async () => {
  const { values: { check }, positionals } = parseArgs({
    options: { check: { type: "boolean" } },
    allowPositionals: true,
  });
  const targets = (positionals.length > 0 ? positionals : [Deno.build.target]).flatMap(targetsNamed);
  await using scratch = await scratchFolder();
  const app = join(scratch.path, "app");
  await buildApp(app);
  const required = requiredFiles(app);

  for (const { triple, binary } of targets) {
    // A binary that fails the check never reaches dist/.
    const output = join(scratch.path, binary);
    const included = ["src/worker.js", ...APP_FOLDERS].map((path) => `--include=${path}`);
    const flags = ["--allow-all", "--no-check", `--target=${triple}`, `--output=${output}`, ...included];
    const { output: listing } = await runStep([Deno.execPath(), "compile", ...flags, "src/main.js"], {
      cwd: app,
      // Deno in place of the runtime that it would download: the listing is the same, but the output is not lex.
      env: check ? { DENORT_BIN: Deno.execPath() } : {},
      fix:
        "Compiling downloads Deno's runtime for the target. Where it cannot, --check still tests what is embedded.",
    });
    const bytes = checkListing(listing, required, (path) => existsSync(join(app, path)));
    const summary = `${(bytes / 1e6).toFixed(1)} MB embedded, with all ${required.length} required files`;
    if (check) {
      say(`${triple}: ${summary}; no binary was kept`);
      continue;
    }
    const folder = join(ROOT, "dist", triple);
    await Deno.mkdir(folder, { recursive: true });
    await Deno.copyFile(output, join(folder, binary));
    say(`${join("dist", triple, binary)}: ${summary}`);
  }
});
