import assert from "node:assert/strict";
import { packetFromKeys } from "../../src/packet/keys.ts";
import { Judge } from "../../src/verify/judge.ts";
import { warmGoCache } from "../support/go_cache.ts";
import { needs } from "../support/needs.ts";
import { type Files, Project } from "../support/project.ts";
import { changesTo, jobFor } from "./support.ts";

/** `change` is the first target's new text, or that of several files. */
export type Attempt = [
  what: string,
  change: string | Record<string, string>,
  status: string,
  message?: RegExp,
];

/** Judges each attempt at one packet, whose `keys` may hold a `goal`. None may run a command more than twice. */
export async function testVerdicts(
  name: string,
  programs: string[],
  files: Files,
  { goal = "Make add add.", ...keys }: Record<string, unknown>,
  attempts: Attempt[],
) {
  Deno.test(`Judge.verify() with ${name}`, await needs(...programs), async (context) => {
    await using project = await Project.create(files);
    if (programs.includes("go")) await warmGoCache(project);
    const untouched = await project.snapshot();
    const asked = packetFromKeys({ test_timeout: "3600", ...keys }, String(goal), "packet");
    const { checks, files: targets } = asked;
    await using judge = await Judge.open(await jobFor(project), { checks, targets, fixtures: [], asked });
    await judge.baseline();
    for (const [what, change, status, message = /./] of attempts) {
      await context.step(`${what} is ${status}`, async () => {
        project.events.length = 0;
        const texts = typeof change === "string" ? { [targets[0].path]: change } : change;
        const verdict = await judge.verify(await changesTo(project, texts));
        assert.equal(verdict.status, status, verdict.message + verdict.log);
        assert.match(verdict.message, message);
        const commands = project.events.flatMap((event) => event.type === "testing" ? [event.command] : []);
        for (const runs of Map.groupBy(commands, String).values()) assert.ok(runs.length <= 2, runs.join());
      });
    }
    assert.deepEqual(await project.snapshot(), untouched);
  });
}
