import assert from "node:assert/strict";
import { join } from "node:path";
import { removedVariables } from "../../src/candidate/environment.ts";
import { openCandidate } from "../../src/candidate/open.ts";
import { inspect } from "../../src/candidate/plain_files.ts";
import { proveSandbox } from "../../src/candidate/prove.ts";
import { acceptAll } from "../../src/candidate/session/relay.ts";
import { needs } from "../support/needs.ts";
import { Project } from "../support/project.ts";
import { needsBubblewrap, needsSandbox } from "../support/sandbox.ts";
import {
  bytes,
  CONFINED_KINDS as kinds,
  get,
  hostService,
  outputOf,
  put,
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

testKinds("has no network but its own loopback", { kinds, ...needsBubblewrap }, async (_, open) => {
  await using candidate = await open();
  assert.equal(await outputOf(candidate, "tail -n +2 /proc/net/route | wc -l"), "0\n");
});

testKinds(
  "reaches a Unix socket of the host only when it is granted",
  { kinds, ...await needs("python3") },
  async (project, open) => {
    const path = join(project.home, ".pyenv", "s");
    await put(join(project.home, ".pyenv", "version"), "");
    using listener = Deno.listen({ transport: "unix", path });
    acceptAll(listener, (connection) => connection.close());
    const connect = `python3 -c 'import socket; socket.socket(socket.AF_UNIX).connect("${path}")'`;
    await using candidate = await open();
    assert.match((await candidate.run(connect)).output, /ConnectionRefusedError|PermissionError/);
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

testKinds("masks the repository's secrets, even after a rename", { files: secrets }, async (_, open) => {
  await using candidate = await open();
  assert.equal(text(await candidate.read(".env")), "");
  await assert.rejects(candidate.write(".env", bytes("KEY=lost")), /holds secrets/);
  assert.equal(
    await outputOf(candidate, "mv deep moved; find . -type f | sort | xargs cat"),
    "KEY=fill-me-in\nfund=false\n",
  );
  assert.ok((await candidate.diff()).every(({ before }) => before === null));
});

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
