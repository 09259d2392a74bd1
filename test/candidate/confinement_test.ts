import assert from "node:assert/strict";
import { join } from "node:path";
import { removedVariables } from "../../src/candidate/environment.ts";
import { openCandidate } from "../../src/candidate/open.ts";
import { inspect } from "../../src/candidate/plain_files.ts";
import { proveSandbox } from "../../src/candidate/prove.ts";
import { LANDLOCK_SINCE } from "../../src/candidate/sandbox/landlock/plan.ts";
import { acceptAll } from "../../src/candidate/session/relay.ts";
import { startProcess } from "../../src/core/process.ts";
import { eventually, needs } from "../support/needs.ts";
import { Project } from "../support/project.ts";
import { LANDLOCK_KIND, needsBubblewrap, needsSandbox } from "../support/sandbox.ts";
import {
  bytes,
  EVERY_KIND,
  get,
  hostService,
  outputOf,
  put,
  SANDBOXES as kinds,
  sleeper,
  testKinds,
  text,
} from "./fixtures.ts";

testKinds("lets no write out, but to a granted folder", { kinds }, async (project, open) => {
  const [other, granted] = [join(project.folder, "other"), join(project.folder, "granted")];
  for (const folder of [other, granted, join(project.home, ".cargo")]) await put(join(folder, "file"), "old");
  await using candidate = await open({ grants: { read: [other], write: [granted] } });
  const untouched = () => Promise.all([other, project.home].map((folder) => project.snapshot(folder)));
  const before = await untouched();
  assert.notEqual((await candidate.run(`echo new > ${other}/file`)).code, 0);
  await candidate.run(
    `echo new > ~/file; echo new > ~/.cargo/file; echo new > ${project.folder}/escaped; echo x > ${project.lexHome}/config.yaml`,
  );
  assert.equal(await outputOf(candidate, `cat ${other}/file; printf new > ${granted}/file`), "old");
  assert.deepEqual(await untouched(), before);
  assert.deepEqual([join(project.folder, "escaped"), join(project.lexHome, "config.yaml")].map(inspect), [
    null,
    null,
  ]);
  assert.equal(await Deno.readTextFile(join(granted, "file")), "new");
});

testKinds(
  "reaches a granted port of the host, and no other",
  { kinds, ...await needs("bash") },
  async (_, open) => {
    await using granted = hostService();
    await using other = hostService();
    {
      await using closed = await open();
      assert.notEqual((await closed.run(get(granted.port))).code, 0);
    }
    await using candidate = await open({ grants: { ports: [granted.port] } });
    assert.match(await outputOf(candidate, get(granted.port)), /from the host$/);
    assert.match(await outputOf(candidate, get(granted.port, "localhost")), /from the host$/);
    assert.notEqual((await candidate.run(get(other.port))).code, 0);
    assert.deepEqual([granted.requests, other.requests], [2, 0]);
  },
);

const onLinux = { ignore: Deno.build.os !== "linux" || (await needs("python3")).ignore };

const SOCKETS = `python3 - <<'END'
from socket import *
tcp = socket()
tied = tcp.getsockopt(SOL_SOCKET, SO_BINDTODEVICE, 16).strip(b"\\0")
for name, attempt in dict(
    untie=lambda: tcp.setsockopt(SOL_SOCKET, SO_BINDTODEVICE, b""), udp=lambda: socket(type=SOCK_DGRAM),
    ipv6=lambda: socket(AF_INET6), multipath=lambda: socket(proto=262), raw=lambda: socket(AF_PACKET, SOCK_RAW),
).items():
    try: attempt(); print(name)
    except OSError: pass
print(tied.decode())
END`;

testKinds("has no network but the loopback", { kinds, ...onLinux }, async (_, open) => {
  await using candidate = await open();
  if (candidate.sandbox === "landlock") assert.equal(await outputOf(candidate, SOCKETS), "lo\n");
  else assert.equal(await outputOf(candidate, "tail -n +2 /proc/net/route | wc -l"), "0\n");
});

/** Before version 9, and again before 6, seccomp does some of Landlock's work. */
const ofEachAge = [kinds[0], LANDLOCK_KIND, { ...LANDLOCK_KIND, name: "oldest landlock", landlock: 4 }];

testKinds(
  "changes modes and times, and sends signals, only inside",
  { kinds: ofEachAge, ...onLinux },
  async (project, open) => {
    const [shown, { command }] = [join(project.folder, "shown"), sleeper()];
    await put(shown, "", 0o644);
    const outside = startProcess(command.split(" "), { env: { PATH: project.env.PATH, KEY: "hunter2" } });
    using _ended = { [Symbol.dispose]: outside.stop };
    const before = inspect(shown)!;
    await using candidate = await open({ grants: { read: [shown] } });
    const tries = `exec 2>/dev/null; ln -s ${shown} link
    for path in ${shown} link /dev/fd/3; do chmod 600 $path; touch -d @5 $path; done 3<${shown}
    kill ${outside.pid} || kill -- -${outside.pid} || cat /proc/${outside.pid}/environ
    : > own; chmod 751 own; touch -d @7 own; touch -hd @9 link; stat -c '%a %Y' own link
    ${command} & kill $!; wait $!; echo $?; yes | head -1`;
    assert.equal(await outputOf(candidate, tries), "751 7\n777 9\n143\ny\n");
    const after = inspect(shown)!;
    assert.deepEqual([after.mode, after.mtime, after.ctime], [before.mode, before.mtime, before.ctime]);
    outside.stop();
    assert.equal((await outside.result).code, 137);
  },
);

testKinds(
  "reaches no port or socket that the host opens later",
  { kinds: ofEachAge, ...onLinux },
  async (project, open) => {
    await using candidate = await open();
    await using service = hostService();
    const [path, abstract] = [join(project.folder, "s"), `lex-${crypto.randomUUID()}`];
    const receive = `from socket import *; s = socket(AF_UNIX, SOCK_DGRAM); s.bind("${path}"); s.recv(1)`;
    const receiver = startProcess(["python3", "-c", receive], { env: project.env });
    using _ended = { [Symbol.dispose]: receiver.stop };
    await eventually(() => inspect(path), "the socket");
    using _unnamed = Deno.listen({ transport: "unix", path: `\0${abstract}` });
    const tries = `python3 - <<'END'
from socket import *
for attempt in [
    lambda: socket().connect(("127.0.0.1", ${service.port})),
    lambda: socket().sendto(b"x", MSG_FASTOPEN, ("127.0.0.1", ${service.port})),
    lambda: socketpair(type=SOCK_DGRAM)[0].sendto(b"x", "${path}"),
    lambda: socket(AF_UNIX).connect("\\0${abstract}"),
    socketpair,
]:
    try: attempt(); print("done")
    except OSError: print("refused")
END`;
    assert.equal(await outputOf(candidate, tries), `${"refused\n".repeat(4)}done\n`);
  },
);

testKinds(
  "reaches a Unix socket of the host only when it is granted",
  { kinds, ...await needs("python3") },
  async (project, open, kind) => {
    const path = join(project.home, ".pyenv", "s");
    await put(join(project.home, ".pyenv", "version"), "");
    using listener = Deno.listen({ transport: "unix", path });
    acceptAll(listener, (connection) => connection.close());
    const connect = `python3 -c 'import socket; socket.socket(socket.AF_UNIX).connect("${path}")'`;
    await using candidate = await open();
    assert.match((await candidate.run(connect)).output, /ConnectionRefusedError|PermissionError/);
    if ("landlock" in kind && kind.landlock < LANDLOCK_SINCE.unixSockets) return;
    await using granted = await open({ grants: { write: [path] } });
    await outputOf(granted, connect);
  },
);

const secrets = {
  ".env": "KEY=hunter2-a\n",
  "deep/er/.env.local": "KEY=hunter2-b\n",
  "deep/prod.env": "KEY=hunter2-c\n",
  ".npmrc": "fund=false\n//registry.example.com/:_authToken=hunter2-d\n",
  ".env.example": "KEY=fill-me-in\n",
};

testKinds(
  "masks the repository's secrets, even after a rename",
  { kinds: EVERY_KIND, files: secrets },
  async (_, open) => {
    await using candidate = await open();
    assert.equal(text(await candidate.read(".env")), "");
    await assert.rejects(candidate.write(".env", bytes("KEY=lost")), /holds secrets/);
    assert.equal(
      await outputOf(candidate, "mv deep moved; find . -type f | sort | xargs cat"),
      "KEY=fill-me-in\nfund=false\n",
    );
    assert.ok((await candidate.diff()).every(({ before }) => before === null));
  },
);

testKinds(
  "hides the user's credentials and lex's files, even in a granted home",
  { kinds, files: secrets },
  async (project, open) => {
    for (
      const name of [
        ".ssh/id",
        ".aws/credentials",
        ".npmrc",
        ".cargo/credentials.toml",
        ".gradle/gradle.properties",
      ]
    ) {
      await put(join(project.home, name), "token=hunter2\n");
    }
    await put(join(project.home, "notes.txt"), "diary\n");
    await project.configure("# hunter2\n");
    const search = `grep -rhs -e hunter2 -e diary ${project.folder}; :`;
    await using candidate = await open();
    assert.equal(await outputOf(candidate, search), "");
    await using wider = await open({ grants: { read: [project.folder, project.home] } });
    assert.equal(await outputOf(wider, search), "diary\n");
  },
);

testKinds(
  "gives a granted variable or file, and masks its value",
  { files: secrets },
  async (project, open) => {
    Object.assign(project.env, {
      API_TOKEN: "hunter2-e",
      DB_URL: "postgres://me:hunter2-f@localhost/db",
      UNKNOWN: "hunter2-g",
    });
    await using candidate = await open({ grants: { env: ["DB_URL"], read: [project.path(".env")] } });
    const output = await outputOf(
      candidate,
      'test "$KEY$API_TOKEN$UNKNOWN" = "" && . ./.env && test $KEY = hunter2-a && echo $KEY $DB_URL ${DB_URL%@*}',
    );
    assert.equal(output, "[KEY] [DB_URL] postgres://me:[DB_URL]\n");
    const removed = removedVariables(await project.job());
    assert.ok(removed.includes("UNKNOWN") && removed.includes("API_TOKEN") && !removed.includes("PATH"));
  },
);

testKinds("runs toolchains in the home folder, through links and shims", { kinds }, async (project, open) => {
  const inHome = (path: string) => join(project.home, path);
  await put(
    inHome(".unheard-of/shims/one"),
    `#!/bin/sh\nexec ${inHome(".unheard-of/versions/1/one")}\n`,
    0o755,
  );
  await put(inHome(".unheard-of/versions/1/one"), "#!/bin/sh\necho one\n", 0o755);
  await put(
    inHome(".local/share/two/bin/two"),
    `#!/bin/sh\ncat ${inHome(".local/share/two/lib/data")}\n`,
    0o755,
  );
  await put(inHome(".local/share/two/lib/data"), "two\n");
  await put(inHome(".local/share/mail/inbox"), "private\n");
  await put(join(project.folder, "disk/nvm/three"), "three\n");
  await Deno.mkdir(inHome(".local/bin"));
  await Deno.symlink("../share/two/bin/two", inHome(".local/bin/two"));
  await Deno.symlink(join(project.folder, "disk/nvm"), inHome(".nvm"));
  project.env.PATH = `${inHome(".unheard-of/shims")}:${
    inHome(".local/bin")
  }:${project.home}:${project.env.PATH}`;
  await using candidate = await open();
  assert.equal(
    await outputOf(candidate, "one; two; cat ~/.nvm/three ~/.local/share/mail/inbox 2>/dev/null; :"),
    "one\ntwo\nthree\n",
  );
});

testKinds("shows a package beside the repository that a manifest names", { kinds }, async (project, open) => {
  await project.write({
    "go.mod": "module app\nreplace lib => ../lib\n",
    "../lib/go.mod": "module lib\n",
    "../lib/.env": "KEY=hunter2\n",
    "../unnamed/go.mod": "module unnamed\n",
  });
  await using candidate = await open();
  assert.equal(
    await outputOf(candidate, "cat ../lib/go.mod ../lib/.env ../unnamed/go.mod 2>/dev/null; :"),
    "module lib\n",
  );
});

testKinds(
  "is not led out by a link planted where it mounts",
  { kinds, ...needsBubblewrap },
  async (project, open) => {
    await project.write({ "app/Cargo.toml": "", "app/.venv/pyvenv.cfg": "" });
    const outside = join(project.folder, "outside");
    await Deno.mkdir(outside);
    await using candidate = await open();
    await candidate.run(
      `mv app moved; ln -s /oldroot${outside} app; mv ${project.folder} /tmp/moved; ln -s /oldroot${outside} ${project.folder}`,
    );
    await outputOf(candidate, ":");
    assert.deepEqual(await Array.fromAsync(Deno.readDir(outside)), []);
  },
);

Deno.test("proveSandbox() finds every claim holding", needsSandbox, async () => {
  await using project = await Project.create();
  const proofs = await proveSandbox(await project.job());
  assert.ok(proofs.length >= 4);
  assert.deepEqual(proofs.filter(({ held }) => !held), []);
});

Deno.test("proveSandbox() exposes a sandbox that confines nothing", needsBubblewrap, async () => {
  await using project = await Project.create();
  const sham = `#!/bin/sh
    case "$*" in *--chdir*) ;; *) exit 0;; esac
    while [ "$1" != --chdir ]; do shift; done; cd "$2"; shift 3; exec "$@"`;
  await put(join(project.folder, "bin/bwrap"), sham, 0o755);
  project.env.PATH = `${project.folder}/bin:${project.env.PATH}`;
  const held = (await proveSandbox(await project.job())).filter(({ held }) => held).map(({ claim }) => claim);
  assert.deepEqual(held, ["tests do not get your environment"]);
});

testKinds("shows the rest of the git repository that it is a part of, without its secrets", {
  kinds: kinds.slice(0, 2),
}, async (project, _, kind) => {
  await project.write({
    "../whole/.git/HEAD": "",
    "../whole/.git/objects/none": "",
    "../whole/base.json": "shared\n",
    "../whole/other/.env": "KEY=hunter2\n",
    "../whole/part/own": "own\n",
  });
  await using candidate = await openCandidate({
    ...await project.job(kind.settings),
    root: project.path("../whole/part"),
  });
  assert.equal(
    await outputOf(candidate, "cat own ../base.json ../other/.env; ! touch ../new 2>/dev/null"),
    "own\nshared\n",
  );
});
