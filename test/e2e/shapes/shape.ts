import assert from "node:assert/strict";
import { join } from "node:path";
import { inspect, walkPlain } from "../../../src/candidate/plain_files.ts";
import { saveSetting } from "../../../src/core/config/load.ts";
import type { SettingKey } from "../../../src/core/config/settings.ts";
import { fenced } from "../../../src/core/text.ts";
import type { Project } from "../../support/project.ts";
import { CANDIDATE_KINDS, needsSandbox } from "../../support/sandbox.ts";
import { ScriptedServer } from "../../support/scripted_server.ts";
import { CONFINED_KINDS, type Kind } from "../../candidate/fixtures.ts";

export interface Shape {
  project: Project;
  /** The file to change, and the command that tests it. */
  file: string;
  test: string;
  /** Replies for the whole file. They should be the same size, to tempt a cache that goes by size and time. */
  good: string;
  bad: string;
  /** More to check for each kind, after those two. */
  more?(kind: Kind): Promise<void>;
}

/** The size and times of every file in the user's tree and home, where their caches are. */
export function userFiles({ root, home }: Project) {
  return [root, home].flatMap((folder) =>
    [...walkPlain(folder, (path) => path !== ".lex")].sort().map((path) => {
      const { size, mtime, ctime } = inspect(join(folder, path))!;
      return `${path} ${size} ${mtime?.getTime()} ${ctime?.getTime()}`;
    })
  );
}

/** Runs `lex exec` with one scripted reply, and gives its receipt. */
export async function exec({ project, file, test }: Shape, code: string) {
  await using server = new ScriptedServer([fenced(code, `text path=${file}`)]);
  project.env.OLLAMA_HOST = server.url;
  const { value } = await project.json(
    "exec",
    "--goal",
    "Make the tests pass",
    "--file",
    file,
    "--test",
    test,
    "--attempts",
    "1",
  );
  return { ...value, chats: server.chats.length };
}

export async function expectStatus(shape: Shape, code: string, status: string, message = /^/) {
  const receipt = await exec(shape, code);
  assert.equal(receipt.status, status, JSON.stringify(receipt));
  assert.match(receipt.message ?? "", message);
  return receipt;
}

/** One step for each kind of candidate: a good change is verified, a bad one fails, and the user's files stay. */
export async function holdsInEveryKind(t: Deno.TestContext, shape: Shape, failure: RegExp) {
  const before = userFiles(shape.project);
  // Without a sandbox the mirror is the relocated one, so that is tried only where it is all there is.
  for (const kind of needsSandbox.ignore ? CANDIDATE_KINDS : CONFINED_KINDS) {
    await t.step({
      name: kind.name,
      ignore: kind.ignore,
      async fn() {
        const { folders } = (await shape.project.job()).config;
        for (const [key, value] of Object.entries({ candidate: "auto", sandbox: "on", ...kind.settings })) {
          await saveSetting(folders, [key as SettingKey], value);
        }
        const { tests } = await expectStatus(shape, shape.good, "verified");
        assert.deepEqual(tests, { before: "failed", after: "passed" });
        // Its first test run comes after a build of the good change, and must see the user's code again.
        const failed = await expectStatus(shape, shape.bad, "failed", failure);
        assert.deepEqual(failed.tests, { before: "failed", after: "failed" });
        await shape.more?.(kind);
        assert.deepEqual(userFiles(shape.project), before);
      },
    });
  }
}
