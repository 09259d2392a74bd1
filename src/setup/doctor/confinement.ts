import { join } from "node:path";
import { probeSandbox } from "../../candidate/probe.ts";
import { type Claim, proveSandbox } from "../../candidate/prove.ts";
import { Confined } from "../../core/confined.ts";
import { scratchFolder } from "../../core/files.ts";
import type { Job } from "../../core/job.ts";
import { type Finding, finding } from "../finding.ts";
import { landlockLimits, SANDBOX_OFF, withoutSandbox } from "../steps/sandbox.ts";
import type { default as probe } from "./probe.worker.ts";

export function proofFinding(name: string, subject: string, claims: Claim[]): Finding & { claims: Claim[] } {
  const broken = claims.filter(({ held }) => !held).map(({ claim }) => claim);
  if (broken.length === 0) {
    return { ...finding(name, "ok", `${subject}: confinement held in all ${claims.length} tries`), claims };
  }
  const fix = "Review each draft before its tests run, and please report this.";
  return { ...finding(name, "failed", `${subject}: not true that ${broken.join("; ")}`, fix), claims };
}

/** Serves on a free port until `stack` ends, and gives the address. */
function listen(stack: AsyncDisposableStack): string {
  const server = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, () => new Response("reached"));
  return `http://127.0.0.1:${stack.use(server).addr.port}`;
}

/** Starts the Worker, and has it try folders and ports that are set up for the purpose. */
export async function proveConfined(job: Job): Promise<Finding> {
  await using stack = new AsyncDisposableStack();
  const folder = stack.use(await scratchFolder("doctor")).path;
  const [root, outsidePath] = [join(folder, "repository"), join(folder, "outside.txt")];
  await Deno.mkdir(root);
  await Deno.writeTextFile(outsidePath, "untouched");
  const [grantedUrl, otherUrl] = [listen(stack), listen(stack)];
  const confined = stack.use(new Confined(root, grantedUrl));
  const insidePath = join(root, "inside.txt");
  const input = { insidePath, outsidePath, grantedUrl, otherUrl, program: Deno.execPath() };
  const claims = await confined.run<typeof probe>("probe", input, {}, job.signal);
  return proofFinding("executor", "the Worker", claims);
}

export async function proveTestSandbox(job: Job): Promise<Finding | Finding[]> {
  if (job.config.settings.sandbox === "off") return SANDBOX_OFF;
  const found = await probeSandbox(job);
  if (found.sandbox === "none") return withoutSandbox(found);
  const proof = proofFinding("sandbox", found.sandbox, await proveSandbox(job));
  return found.landlock ? [proof, landlockLimits(found)] : proof;
}
