import { probeSandbox } from "../../src/candidate/probe.ts";
import { parseTarget } from "../../src/packet/target.ts";
import { type Checks, packetWith } from "../../src/packet/packet.ts";
import { Judge } from "../../src/verify/judge.ts";
import type { FileChange } from "../../src/workspace/change.ts";
import { readFile } from "../../src/workspace/read.ts";
import type { Project } from "../support/project.ts";

/** What a real tool printed on a small project, with the project's folder spelled /repo. */
export const captured = (name: string) =>
  Deno.readTextFileSync(new URL(`outputs/${name}.txt`, import.meta.url));

export const packetOf = (files: string[], checks: Partial<Checks>) =>
  packetWith({ files: files.map(parseTarget) }, { timeoutSeconds: 3600, ...checks });

/** A job in the sandbox where there is one, and without it elsewhere. */
export async function jobFor(project: Project) {
  const job = await project.job();
  return (await probeSandbox(job)).sandbox === "none" ? await project.job({ sandbox: "off" }) : job;
}

export function changesTo(project: Project, files: Record<string, string>): Promise<FileChange[]> {
  return Promise.all(
    Object.entries(files).map(async ([path, text]) => ({
      path,
      before: await readFile(project.root, path),
      after: new TextEncoder().encode(text),
    })),
  );
}

export const unittestFile = (imports: string, ...bodies: string[]) =>
  `import unittest\n${imports}\n\nclass Test(unittest.TestCase):\n` +
  bodies.map((body, index) => `    def test_${index}(self):\n        ${body}\n`).join("\n");

export const WRONG = "def add(a, b):\n    return a - b\n";
export const RIGHT = "def add(a, b):\n    return a + b\n";
export const CALC = {
  "calc.py": WRONG,
  "test_calc.py": unittestFile(
    "from calc import add",
    "self.assertEqual(add(1, 0), 1)",
    "self.assertEqual(add(1, 2), 3)",
  ),
};
export const UNITTEST = "python3 -m unittest test_calc.py";

export async function judgeFor(
  project: Project,
  files: string[],
  checks: Partial<Checks>,
  fixtures: FileChange[] = [],
) {
  const packet = packetOf(files, checks);
  return await Judge.open(await jobFor(project), { checks: packet.checks, targets: packet.files, fixtures });
}
