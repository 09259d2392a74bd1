import assert from "node:assert/strict";
import { join } from "node:path";
import { hostPorts, listeningPorts } from "../../src/candidate/sandbox/host_ports.ts";
import { Launcher } from "../../src/candidate/sandbox/launcher.ts";
import { seatbeltProfile } from "../../src/candidate/sandbox/seatbelt.ts";
import { takeSlot } from "../../src/candidate/slot.ts";
import { surveyRepository } from "../../src/candidate/survey.ts";
import { Mirror } from "../../src/candidate/tree/mirror.ts";
import { Project } from "../support/project.ts";
import { put } from "./fixtures.ts";

/** Whether the profile allows an operation on a path: the last statement that matches decides. */
function allows(profile: string, operation: string, path: string) {
  const matches = (line: string) => {
    const folder = /\(subpath (".*")\)(?: \(with errno ENOENT\))?\)$/.exec(line)?.[1];
    const operations = line.slice(1).split(/ \(|\)/)[0]!.split(" ");
    return operations.includes(operation) &&
      (folder ? `${path}/`.startsWith(`${JSON.parse(folder)}/`) : !line.slice(1).includes("("));
  };
  return profile.split("\n").findLast(matches)?.startsWith("(allow") ?? false;
}

Deno.test("the sandbox-exec profile confines a candidate as bubblewrap does", {
  ignore: Deno.build.os === "windows",
}, async () => {
  await using project = await Project.create({ "src/a.py": "", ".venv/pyvenv.cfg": "" });
  const inHome = (path: string) => join(project.home, path);
  for (
    const path of [".ssh/id", ".pyenv/bin/python", ".cargo/credentials.toml", "notes", "data/x", "out/x"]
  ) await put(inHome(path), "x");
  await put(inHome(".gradle/gradle.properties"), "signingPassword=hunter2\n");
  const job = await project.job({
    grants: { [project.root]: { ports: [], env: [], read: [inHome("data")], write: [inHome("out")] } },
  });
  using slot = await takeSlot(job, "relocated");
  const mirror = new Mirror("relocated", job, slot, true);
  const survey = surveyRepository(job.root, [], new Set());
  await mirror.restore(survey);
  const launcher = new Launcher(
    job,
    { sandbox: "sandbox-exec", program: "sandbox-exec", cure: [] },
    mirror,
    slot,
    survey,
  );
  const { argv, cwd } = await launcher.launch(["true"], "src");
  assert.deepEqual([argv.at(-4), argv.at(-3), argv.at(-1), cwd], [
    "sandbox-exec",
    "-p",
    "true",
    join(mirror.path, "src"),
  ]);

  const cases: [path: string, access: string][] = [
    [join(mirror.path, "src/a.py"), "read write socket"],
    [join(await Deno.realPath(launcher.env.TMPDIR!), "x"), "read write socket"],
    [launcher.env.GOCACHE!, "read write socket"],
    [inHome("out/x"), "read write socket"],
    ["/usr/lib/x", "read"],
    [project.path(".venv/pyvenv.cfg"), "read"],
    [inHome(".pyenv/bin/python"), "read"],
    [inHome("data/x"), "read"],
    [project.path("src/a.py"), ""],
    [inHome("notes"), ""],
    [inHome(".ssh/id"), ""],
    [inHome(".cargo/credentials.toml"), ""],
    [inHome(".gradle/gradle.properties"), ""],
    [join(project.lexHome, "config.yaml"), ""],
    [join(slot.folder, "stamps-1.json"), ""],
  ];
  const operations = Object.entries({ read: "file-read*", write: "file-write*", socket: "network-outbound" });
  const access = (path: string) =>
    operations.filter(([, name]) => allows(argv.at(-2)!, name, path)).map(([word]) => word).join(" ");
  assert.deepEqual(cases.map(([path]) => [path, access(path)]), cases);
  assert.doesNotMatch(argv.at(-2)!, /^\(deny file-read\*(?!.*ENOENT)/m, "a hidden file must seem absent");
  assert.ok(launcher.env.TMPDIR!.length < 30, "a socket's path must fit in the temp folder");
  assert.equal(access(launcher.env.xcrun_db!), "read write socket");
});

const NO_PORTS = { inUse: [], granted: [] };

Deno.test("seatbeltProfile() lets mktemp work, but not in the repository's own temp folder", () => {
  const folder = "/private/var/folders/ab/cd/T/tmp.Ab3dEf7hIj";
  const profile = seatbeltProfile([{ access: "none", path: `${folder}/repo` }], NO_PORTS);
  const [, pattern, exceptions] = /file-write\* \(require-all \(regex #"(\^\/private.*?)"\)(.*)\)\)$/m.exec(
    profile,
  )!;
  assert.deepEqual([`${folder}/x`, join(folder, "../xcrun_db")].map((path) => RegExp(pattern!).test(path)), [
    true,
    false,
  ]);
  assert.equal(exceptions, ` (require-not (subpath "${folder}"))`);
});

Deno.test("seatbeltProfile() denies by default, and opens only the loopback ports that are free", () => {
  const lines = seatbeltProfile([], { inUse: [5432, 6379, 11434], granted: [6379] }).split("\n");
  assert.deepEqual(lines.slice(0, 2), ["(version 1)", "(deny default)"]);
  assert.deepEqual(lines.filter((line) => line.includes("network")), [
    '(allow network-bind network-inbound (local ip "localhost:*"))',
    '(allow network-outbound (remote ip "localhost:*"))',
    '(deny network-outbound (remote ip "localhost:5432"))',
    '(deny network-outbound (remote ip "localhost:11434"))',
  ]);
});

Deno.test("seatbeltProfile() opens only the granted ports when those in use are not known", () => {
  assert.deepEqual(
    seatbeltProfile([], { inUse: undefined, granted: [6379] }).match(/.*network-outbound.*/g),
    [
      '(allow network-outbound (remote ip "localhost:6379"))',
    ],
  );
});

Deno.test("seatbeltProfile() keeps a path from ending its string", () => {
  const profile = seatbeltProfile([{ access: "none", path: '/a\\"))(allow default)' }], NO_PORTS);
  assert.ok(profile.includes(String.raw`(deny file-write* (subpath "/a\\\"))(allow default)"))`));
});

Deno.test("seatbeltProfile() lets a program walk down to what it may read", () => {
  const profile = seatbeltProfile([{ access: "read", path: "/Users/me/.nvm" }, {
    access: "none",
    path: "/Users",
  }], NO_PORTS);
  assert.ok(profile.endsWith('(allow file-read-metadata (path-ancestors "/Users/me/.nvm"))\n'));
});

Deno.test("listeningPorts() reads netstat's table", () => {
  const table = `Proto Recv-Q Send-Q  Local Address          Foreign Address        (state)
tcp4       0      0  127.0.0.1.50123        127.0.0.1.5432         ESTABLISHED
tcp4       0      0  127.0.0.1.5432         *.*                    LISTEN
tcp6       0      0  ::1.5432               *.*                    LISTEN
tcp46      0      0  *.11434                *.*                    LISTEN`;
  assert.deepEqual(listeningPorts(table), [5432, 11434]);
});

Deno.test("listeningPorts() reads nettop's table", () => {
  const table = `,interface,state,
postgres.812,,,
tcp4 127.0.0.1:5432<->*:*,lo0,Listen,
tcp6 *.8080<->*.*,,Listen,
tcp4 127.0.0.1:50123<->127.0.0.1:5432,lo0,Established,`;
  assert.deepEqual(listeningPorts(table), [5432, 8080]);
});

Deno.test("hostPorts() believes no listing that lacks its own port", async () => {
  assert.equal(await hostPorts([["echo", "tcp4 0 0 *.22 *.* LISTEN"], ["no-such-program"]]), undefined);
});
