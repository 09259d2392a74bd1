// deno task test [--suite live|hosts] [PATH...] [--filter TEXT]
import { fileURLToPath } from "node:url";
import { write } from "../src/cli/output.ts";
import { runAttached } from "../src/core/process.ts";
import { withTestTools } from "./test_tools.ts";

const SEPARATE_SUITES = ["live", "hosts"];

const [suite, args] = Deno.args[0] === "--suite"
  ? [Deno.args[1]!, Deno.args.slice(2)]
  : ["default", Deno.args];
const cwd = fileURLToPath(new URL("..", import.meta.url));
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

async function runSuite(): Promise<number> {
  const env = await withTestTools(suite, Deno.env.toObject());
  // Commands that load only on demand must find their packages with no network, under the tests' own home folders.
  if (await runAttached([Deno.execPath(), "install", "--quiet", "--frozen"], { env, cwd }) !== 0) return 1;
  using live = suite === "live" ? await (await import("../test/support/live.ts")).startLive() : undefined;
  const report = await Deno.makeTempFile({ suffix: ".xml" });
  const argv = [
    Deno.execPath(),
    "test",
    "--allow-all",
    "--no-check",
    `--junit-path=${report}`,
    ...selection,
    ...args,
  ];
  const code = await runAttached(argv, { env: { ...env, ...live?.env }, cwd });

  const cases = (await Deno.readTextFile(report)).split("<testcase ").slice(1);
  await Deno.remove(report);
  const count = (mark: RegExp): number => cases.filter((text) => mark.test(text)).length;
  const [failed, skipped] = [count(/<(failure|error)\b/), count(/<skipped\b/)];
  // A file that cannot load fails the run without being a test case.
  const summary = `${cases.length - failed - skipped} passed, ${Math.max(failed, code === 0 ? 0 : 1)} failed`;
  write(Deno.stdout, `${summary}${skipped > 0 ? `, ${skipped} skipped` : ""}\n`);
  return code;
}

Deno.exit(await runSuite());
