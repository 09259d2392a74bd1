import { probeSandbox } from "../../src/candidate/probe.ts";
import { LANDLOCK_SINCE } from "../../src/candidate/sandbox/landlock/plan.ts";
import { landlockVersion } from "../../src/candidate/sandbox/landlock/trial.ts";
import { runProcess } from "../../src/core/process.ts";
import { skipUnless } from "./needs.ts";

const { sandbox, program } = await probeSandbox({ env: { ...Deno.env.toObject(), LEX_LANDLOCK: "0" } });
const hasOverlays = sandbox === "bubblewrap" &&
  (await runProcess([program!, "--help"], { env: {} })).output.includes("--overlay-src");

/** Options for `Deno.test` that skip it where no OS sandbox works. */
export const needsSandbox = skipUnless(sandbox !== "none");

/** For what only Linux's sandbox does. Other systems skip these even in CI. */
export const needsBubblewrap = Deno.build.os === "linux"
  ? skipUnless(sandbox === "bubblewrap")
  : { ignore: true };

const landlock = Deno.build.os === "linux" ? landlockVersion({}) : 0;

/** A candidate where bubblewrap cannot start. No package can add Landlock to a kernel, so even CI may skip it. */
export const LANDLOCK_KIND = {
  name: "landlock",
  settings: {},
  landlock,
  ignore: landlock < LANDLOCK_SINCE.ports,
} as const;

/** Each way that a candidate can be made: its settings, and whether this machine must skip it. */
export const CANDIDATE_KINDS = [
  {
    name: "overlay",
    settings: { candidate: "overlay" },
    ...Deno.build.os === "linux" ? skipUnless(hasOverlays) : { ignore: true },
  },
  { name: "mirror", settings: { candidate: "mirror" }, ...needsBubblewrap },
  { name: "relocated", settings: { candidate: "relocated" }, ...needsSandbox },
  { name: "unconfined", settings: { sandbox: "off" }, ignore: false },
] as const;
