// deno task test [--suite live|hosts] [PATH...] [--filter TEXT]
import { availableParallelism } from "node:os";
import { join } from "node:path";
import { write } from "../src/cli/output.ts";
import { runAttached } from "../src/core/process.ts";
import { provide } from "../test/support/tools/provide.ts";
import { SHORT_LIVED } from "../test/support/v8_flags.ts";
import { buildApp } from "./release/app.ts";
import { ROOT } from "./release/project.ts";

const SEPARATE_SUITES = ["live", "hosts"];
/** Tests also wait, for time limits and for downloads, so more files run at once than there are cores. */
const JOBS = availableParallelism() + 2;

const [suite, args] = Deno.args[0] === "--suite"
  ? [Deno.args[1]!, Deno.args.slice(2)]
  : ["default", Deno.args];
const namesPaths = args.some((arg) => arg.startsWith("test"));
const selection = suite === "default"
  ? [
    "--parallel",
    `--ignore=${SEPARATE_SUITES.map((name) => `test/${name}`).join()}`,
    ...namesPaths ? [] : ["test"],
  ]
  : namesPaths
  ? []
  : [`test/${suite}`];

async function runSuite(scratch: string): Promise<number> {
  // The tests start lex some hundreds of times, and the app starts sooner than the source. Building it also fetches
  // every package, which commands that load on demand must find with no network.
  const [app, report] = [join(scratch, "app"), join(scratch, "report.xml")];
  await Promise.all([buildApp(app), provide("python3")]);
  Deno.env.set("LEX_TEST_APP", app);
  using live = suite === "live" && !namesPaths
    ? await (await import("../test/support/live.ts")).startLive()
    : undefined;
  const flags = ["--allow-all", "--no-check", SHORT_LIVED, `--junit-path=${report}`];
  const code = await runAttached([Deno.execPath(), "test", ...flags, ...selection, ...args], {
    env: { DENO_JOBS: `${JOBS}`, ...Deno.env.toObject(), ...live?.env },
    cwd: ROOT,
  });

  const cases = (await Deno.readTextFile(report)).split("<testcase ").slice(1);
  const count = (mark: RegExp): number => cases.filter((text) => mark.test(text)).length;
  const [failed, skipped] = [count(/<(failure|error)\b/), count(/<skipped\b/)];
  // A file that cannot load fails the run without being a test case.
  const summary = `${cases.length - failed - skipped} passed, ${Math.max(failed, code === 0 ? 0 : 1)} failed`;
  write(Deno.stdout, `${summary}${skipped > 0 ? `, ${skipped} skipped` : ""}\n`);
  return code;
}

const scratch = await Deno.realPath(await Deno.makeTempDir({ prefix: "lex-suite-" }));
Deno.exit(await runSuite(scratch).finally(() => Deno.remove(scratch, { recursive: true })));
