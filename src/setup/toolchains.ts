import type { Job } from "../core/job.ts";
import { findProgram, runProcess, shellArgv } from "../core/process.ts";

const VERSION_TIMEOUT_MS = 30_000;

/** A language's tools, and the least project that shows them at work: each test writes a temporary file. */
export interface Toolchain {
  name: string;
  /** The names that its program may have, the usual one first. */
  programs: string[];
  versionFlag: string;
  files: Record<string, string>;
  test(program: string): string;
  /** A Mac has a stub of this name in /usr/bin, which opens a dialog unless this command succeeds. */
  behindStub?: string[];
}

export const PYTHON: Toolchain = {
  name: "Python",
  programs: Deno.build.os === "windows" ? ["python", "py", "python3"] : ["python3", "python"],
  versionFlag: "--version",
  behindStub: ["/usr/bin/xcode-select", "-p"],
  test: (python) => `${python} -m unittest test_tiny`,
  files: {
    "test_tiny.py": `import tempfile
import unittest


class Tiny(unittest.TestCase):
    def test_writes(self):
        with tempfile.TemporaryFile() as file:
            self.assertEqual(file.write(b"ok"), 2)
`,
  },
};

const NODE: Toolchain = {
  name: "Node",
  programs: ["node"],
  versionFlag: "--version",
  test: (node) => `${node} --test tiny.test.cjs`,
  files: {
    "tiny.test.cjs": `const { mkdtempSync, rmdirSync } = require("node:fs");

require("node:test")("writes", () => rmdirSync(mkdtempSync(require("node:os").tmpdir() + "/tiny")));
`,
  },
};

const GO: Toolchain = {
  name: "Go",
  programs: ["go"],
  versionFlag: "version",
  test: (go) => `${go} test .`,
  files: {
    "go.mod": "module tiny\n\ngo 1.16\n",
    "tiny_test.go": 'package tiny\n\nimport "testing"\n\nfunc TestWrites(t *testing.T) { t.TempDir() }\n',
  },
};

const CARGO: Toolchain = {
  name: "Cargo",
  programs: ["cargo"],
  versionFlag: "--version",
  test: (cargo) => `${cargo} test --quiet --lib`,
  files: {
    "Cargo.toml": '[package]\nname = "tiny"\nversion = "0.1.0"\nedition = "2018"\n\n[workspace]\n',
    "src/lib.rs": `#[test]
fn writes() {
    let path = std::env::temp_dir().join(format!("tiny{}", std::process::id()));
    std::fs::write(&path, "ok").unwrap();
    std::fs::remove_file(&path).unwrap();
}
`,
  },
};

const JAVA: Toolchain = {
  name: "Java",
  programs: ["javac"],
  versionFlag: "-version",
  behindStub: ["/usr/libexec/java_home"],
  test: (javac) => `${javac} Tiny.java && java -cp . Tiny`,
  files: {
    // Gradle talks to the processes that run its tests over the loopback.
    "Tiny.java": `import java.net.*;

class Tiny {
    public static void main(String[] args) throws Exception {
        java.io.File.createTempFile("tiny", null).delete();
        try (ServerSocket server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            new Socket(server.getInetAddress(), server.getLocalPort()).close();
        }
    }
}
`,
  },
};

export const TOOLCHAINS: Toolchain[] = [PYTHON, NODE, GO, CARGO, JAVA];

/** The name under which it works on this machine, and its version. A stub that offers to install it does not count. */
export async function findToolchain(
  { env, signal }: Pick<Job, "env" | "signal">,
  { programs, versionFlag, behindStub }: Toolchain,
): Promise<{ program: string; version: string } | undefined> {
  const options = { env, signal, timeoutMs: VERSION_TIMEOUT_MS };
  for (const program of programs) {
    const path = await findProgram(program, env);
    if (!path) continue;
    const mayBeStub = Deno.build.os === "darwin" && path.startsWith("/usr/bin/");
    if (mayBeStub && behindStub && (await runProcess(behindStub, options)).code !== 0) continue;
    const { code, output } = await runProcess(shellArgv(`${program} ${versionFlag}`), options);
    if (code === 0) return { program, version: /\d+(?:\.\d+)+/.exec(output)?.[0] ?? "" };
  }
}
