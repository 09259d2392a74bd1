import { join } from "node:path";
import { writeAtomically } from "../core/files.ts";
import type { Job } from "../core/job.ts";
import { plural } from "../core/text.ts";
import { formatDuration } from "../core/units.ts";
import { parsePacket } from "../packet/parse.ts";
import { execPackets } from "../tasks/exec/exec.ts";
import { scratchRepository } from "../run/record/repositories.ts";
import { type Finding, finding } from "./finding.ts";
import { findToolchain, PYTHON } from "./toolchains.ts";

interface Sample {
  packet: string;
  files: Record<string, string>;
}

const pythonSample = (python: string): Sample => ({
  packet:
    `---\nfiles: shapes.py\ntest: ${python} -m unittest test_shapes.py\n---\nMake area return width times height.\n`,
  files: {
    "shapes.py": "def area(width, height):\n    raise NotImplementedError\n",
    "test_shapes.py": `import unittest

from shapes import area


class AreaTest(unittest.TestCase):
    def test_area(self):
        self.assertEqual(area(3, 4), 12)
`,
  },
});

/** For a machine without Python: its test needs only the system's own programs. */
const PLAIN_SAMPLE: Sample = {
  packet: `---\nfiles: server.ini\ntest: ${
    Deno.build.os === "windows" ? "findstr" : "grep"
  } 8080 server.ini\n---\nChange the port to 8080.\n`,
  files: { "server.ini": "[server]\nhost = localhost\nport = 3000\n" },
};

/** Pushes one real packet through the model and the sandbox, in a folder of its own. */
export async function smokeTest(job: Job): Promise<Finding> {
  job.emit({ type: "setup_step", message: "Running one real packet" });
  const python = await findToolchain(job, PYTHON);
  const { packet: text, files } = python ? pythonSample(python.program) : PLAIN_SAMPLE;
  await using scratch = await scratchRepository(job.config.folders, "smoke");
  const { root } = scratch;
  for (const [name, content] of Object.entries(files)) await writeAtomically(join(root, name), content);
  const packet = parsePacket(text, "the sample packet");
  const { record } = await execPackets({ ...job, root }, [{ packet, text }], {});
  job.signal.throwIfAborted();
  const effort = `${plural(record.attempts.length, "attempt")}, ${formatDuration(record.seconds)}`;
  if (record.status === "verified") return finding("packet", "ok", `verified (${effort})`);
  if (record.status === "needs_review") {
    return finding("packet", "warning", `drafted (${effort}), but not tested: there is no sandbox`);
  }
  const fix = record.status === "server_error" || record.status === "invalid"
    ? "Run `lex doctor`."
    : "Try a stronger model from `lex models`.";
  return {
    ...finding("packet", "failed", `${record.status}: ${record.message.split("\n")[0]}`, fix),
    status: record.status,
  };
}
