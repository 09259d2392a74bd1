import assert from "node:assert/strict";
import { join } from "node:path";
import type { Candidate } from "../../src/candidate/candidate.ts";
import { openCandidate } from "../../src/candidate/open.ts";
import { entriesOf, inspect, walkPlain } from "../../src/candidate/plain_files.ts";
import { needs } from "../support/needs.ts";
import { Project } from "../support/project.ts";
import { CANDIDATE_KINDS, needsBubblewrap } from "../support/sandbox.ts";
import { bytes, change, onHost, outputOf, put, testKinds, text } from "./fixtures.ts";

const files = {
  "src/a.txt": "a\n",
  "src/b.txt": "b\n",
  "docs/deep/c.txt": "c\n",
  ".gitignore": "out/\n*.log\n",
  "out/built": "built\n",
};
const MIRRORS = CANDIDATE_KINDS.filter(({ name }) => name !== "overlay");

const summary = async (candidate: Candidate) =>
  Object.fromEntries(
    (await candidate.diff()).map(({ path, before, after }) => [path, [text(before), text(after)]]),
  );

testKinds("shows a change, and leaves the user's tree alone", { files }, async (project, open, kind) => {
  const before = await project.snapshot();
  await using candidate = await open();
  assert.equal(candidate.kind, kind.name === "unconfined" ? "relocated" : kind.name);
  await candidate.reset([
    change("src/a.txt", "new\n"),
    change("src/b.txt", null),
    change("lib/d.txt", "d\n"),
  ]);
  assert.equal(
    await outputOf(candidate, "cat src/* lib/* out/built; pwd"),
    `new\nd\nbuilt\n${project.root}\n`,
  );
  assert.equal((await candidate.run("cat c.txt", { cwd: "docs/deep" })).output, "c\n");
  assert.equal(await outputOf(candidate, `cat ${project.path("src/a.txt")}`), "new\n");
  await outputOf(candidate, "rm -r docs out; echo more >> .gitignore");
  assert.deepEqual(await project.snapshot(), before);
});

testKinds(
  "keeps what a command writes until a reset, which also takes in the user's edits",
  { files },
  async (project, open) => {
    await using candidate = await open();
    await outputOf(candidate, 'echo x > src/a.txt; rm -r docs; echo y > new; echo z > "$TMPDIR/note"');
    assert.equal(await outputOf(candidate, 'cat src/a.txt new "$TMPDIR/note"'), "x\ny\nz\n");
    await project.write({ "src/b.txt": "B\n", "added": "added\n" });
    await Deno.remove(project.path("out"), { recursive: true });
    await candidate.reset([]);
    assert.equal(
      await outputOf(candidate, 'cat src/* docs/deep/*; ls; ls "$TMPDIR" | grep note; :'),
      "a\nB\nc\nadded\ndocs\nsrc\n",
    );
  },
);

testKinds("diffs edits, removals and modes, but not build output", { files }, async (_, open) => {
  await using candidate = await open();
  await candidate.write("out/wanted", bytes("w\n"));
  await outputOf(
    candidate,
    `echo A > src/a.txt; touch src/b.txt; rm -r docs; mkdir -p docs/deep node_modules/x src/__pycache__
     echo n > docs/deep/n.sh; chmod +x docs/deep/n.sh; touch x.log out/more node_modules/x/y src/__pycache__/a.pyc`,
  );
  assert.deepEqual(await summary(candidate), {
    "docs/deep/c.txt": ["c\n", null],
    "docs/deep/n.sh": [null, "n\n"],
    "out/wanted": [null, "w\n"],
    "src/a.txt": ["a\n", "A\n"],
  });
  assert.equal((await candidate.diff())[1]!.mode! & 0o100, 0o100);
  assert.equal(await candidate.read("docs/deep/c.txt"), null);
  assert.equal(text(await candidate.read("src/b.txt")), "b\n");
});

testKinds(
  "diffs against what it began from, when the user edits the same file",
  { files },
  async (project, open) => {
    await using candidate = await open();
    await candidate.write("src/a.txt", bytes("model\n"));
    await outputOf(candidate, "echo model > src/b.txt; sleep 0.05");
    await project.write({
      "src/a.txt": "user\n",
      "src/b.txt": "user\n",
      "docs/deep/c.txt": "user\n",
      "mine": "user\n",
    });
    assert.deepEqual(await summary(candidate), {
      "src/a.txt": ["a\n", "model\n"],
      "src/b.txt": ["", "model\n"],
    });
  },
);

testKinds(
  "does not bring back a removed folder's files when one is written there",
  { files },
  async (_, open) => {
    await using candidate = await open();
    await outputOf(candidate, "rm -r docs src");
    await candidate.write("docs/deep/new.txt", bytes("new\n"));
    await candidate.write("src/a.txt", null);
    assert.equal(
      await outputOf(candidate, "ls -R docs; ls"),
      "docs:\ndeep\n\ndocs/deep:\nnew.txt\ndocs\nout\n",
    );
  },
);

testKinds("keeps a script executable, and takes any file name", {}, async (project, open) => {
  await put(project.path("run.sh"), "#!/bin/sh\necho old\n", 0o755);
  await project.write({ 'it\'s a, b: ü/-n "x".txt': "odd\n" });
  await using candidate = await open();
  await candidate.reset([change("run.sh", "#!/bin/sh\necho new\n")]);
  assert.equal(await outputOf(candidate, "./run.sh; cat it*/*; rm it*/*"), "new\nodd\n");
  assert.deepEqual(Object.keys(await summary(candidate)), ['it\'s a, b: ü/-n "x".txt', "run.sh"]);
});

testKinds(
  "follows no link, FIFO or locked folder that a command leaves",
  { files },
  async (project, open) => {
    const outside = join(project.folder, "outside");
    await put(join(outside, "a.txt"), "private\n");
    const before = await project.snapshot(outside);
    {
      await using candidate = await open();
      const plant = `rm -r src; ln -s ${outside} src; ln -sf ${outside}/a.txt .gitignore; mkfifo pipe
      mkdir -p locked/in; touch locked/in/x; chmod 000 locked/in locked docs`;
      await outputOf(candidate, plant);
      for (const path of ["src/a.txt", ".gitignore", "pipe"]) assert.equal(await candidate.read(path), null);
      assert.ok(!JSON.stringify(await summary(candidate)).includes("private"));
      for (const path of ["src/a.txt", ".gitignore", "pipe"]) await candidate.write(path, bytes("written\n"));
      await candidate.reset([]);
      await outputOf(candidate, plant);
      await candidate.write("src/a.txt", null);
    }
    await using again = await open();
    assert.equal(await outputOf(again, "cat src/a.txt docs/deep/c.txt; ls"), "a\nc\ndocs\nout\nsrc\n");
    assert.deepEqual(await project.snapshot(outside), before);
  },
);

testKinds(
  "leaves out hidden paths and lex's runs",
  { files: { ...files, ".lex/runs/x/log": "holdout" } },
  async (_, open) => {
    await using candidate = await open({ hide: ["docs/", "src/b.txt"] });
    assert.equal(
      await outputOf(candidate, "find . -type f | sort"),
      "./.gitignore\n./out/built\n./src/a.txt\n",
    );
    assert.equal(await candidate.read("src/b.txt"), null);
    assert.deepEqual(await candidate.diff(), []);
  },
);

testKinds("can be open twice on one repository", { files }, async (_, open) => {
  const [first, second] = await Promise.all([open(), open()]);
  await using one = first;
  await using two = second;
  await Promise.all([one.reset([change("src/a.txt", "1")]), two.reset([change("src/a.txt", "2")])]);
  assert.deepEqual(await Promise.all([one, two, one].map((each) => outputOf(each, "cat src/a.txt"))), [
    "1",
    "2",
    "1",
  ]);
});

testKinds(
  "has git read the history, and keeps git's writes from the user",
  { files, ...await needs("git") },
  async (project, open) => {
    const commit = "git -c user.name=a -c user.email=a@b commit -qm";
    await onHost(
      project,
      `git init -q && git add . && ${commit} first && git remote add origin https://me:hunter22@example.com/r`,
    );
    await project.write({ "src/b.txt": "uncommitted\n", untracked: "u" });
    const before = await project.snapshot();
    await using candidate = await open();
    await candidate.write("src/a.txt", bytes("changed\n"));
    assert.equal(
      await outputOf(candidate, "git log --format=%s; git status --short; git remote get-url origin"),
      "first\n M src/a.txt\n M src/b.txt\n?? untracked\nhttps://example.com/r\n",
    );
    await outputOf(candidate, "git commit -qam second && git tag v1");
    assert.deepEqual(await project.snapshot(), before);
  },
);

testKinds("has git work in a linked worktree", await needs("git"), async (project, open) => {
  await onHost(
    project,
    `git init -q ../main && cd ../main && echo a > a && git add a && git -c user.name=a -c user.email=a@b commit -qm first &&
     git worktree add -q ../repo -b work`,
  );
  await using candidate = await open();
  await candidate.write("a", bytes("b\n"));
  assert.equal(
    await outputOf(candidate, "git branch --show-current; git diff --name-only HEAD"),
    "work\na\n",
  );
});

testKinds(
  "is kept, and only what changed is copied again",
  { kinds: MIRRORS, files },
  async (project, open) => {
    const born = () => {
      const path = [...walkPlain(project.lexHome)].find((each) => each.endsWith("docs/deep/c.txt"))!;
      const { ino, ctime } = inspect(join(project.lexHome, path))!;
      return [ino, ctime];
    };
    await (await open())[Symbol.asyncDispose]();
    const first = born();
    const { mtime } = await Deno.stat(project.path("src/a.txt"));
    await project.write({ "src/a.txt": "z\n" });
    await Deno.utime(project.path("src/a.txt"), mtime!, mtime!);
    await using candidate = await open();
    assert.equal(await outputOf(candidate, "cat src/a.txt"), "z\n");
    assert.deepEqual(born(), first);
  },
);

Deno.test(
  "a candidate is a mirror when lex's home is inside the repository, and does not hold it",
  needsBubblewrap,
  async () => {
    await using project = await Project.create({ ...files, "tools/lex/config.yaml": "model: private\n" });
    project.env.LEX_HOME = project.path("tools/lex");
    for (const candidate of ["auto", "relocated"] as const) {
      await using opened = await openCandidate(await project.job({ candidate }));
      assert.equal(opened.kind, candidate === "auto" ? "mirror" : candidate);
      assert.equal(await outputOf(opened, "cat src/a.txt; ls tools"), "a\n");
      assert.deepEqual(await opened.diff(), []);
    }
    await assert.rejects(
      openCandidate(await project.job({ candidate: "overlay" })),
      /cache is inside the repository/,
    );
  },
);

Deno.test("a candidate is a mirror where bubblewrap has no overlays", needsBubblewrap, async () => {
  await using project = await Project.create(files);
  const older = `#!/bin/sh
    case "$*" in *--overlay*) echo "bwrap: Unknown option --overlay-src" >&2; exit 1;; esac
    exec ${(await onHost(project, "command -v bwrap")).trim()} "$@"`;
  await put(join(project.folder, "bin/bwrap"), older, 0o755);
  project.env.PATH = `${project.folder}/bin:${project.env.PATH}`;
  await using candidate = await openCandidate(await project.job());
  assert.deepEqual([candidate.kind, candidate.sandbox], ["mirror", "bubblewrap"]);
  assert.equal(await outputOf(candidate, "cat src/a.txt"), "a\n");
});

Deno.test("what is kept for a repository goes when the repository does", async () => {
  await using project = await Project.create(files);
  await using gone = await Project.create(files);
  gone.env.LEX_HOME = project.lexHome;
  const kept = () => entriesOf(join(project.lexHome, "cache/candidates")).length;
  for (const each of [gone, project]) {
    await (await openCandidate(await each.job({ sandbox: "off" })))[Symbol.asyncDispose]();
  }
  assert.equal(kept(), 2);
  await Deno.remove(gone.root, { recursive: true });
  await using _ = await openCandidate(await project.job({ sandbox: "off" }));
  assert.equal(kept(), 1);
});

testKinds(
  "is not led out when a command swaps its root for a link",
  { kinds: MIRRORS.slice(-2), files },
  async (project, open) => {
    const outside = join(project.folder, "outside");
    await Deno.mkdir(outside);
    await using candidate = await open();
    await candidate.run(`here=$PWD; cd ..; rm -r "$here"; ln -s ${outside} "$here"`);
    await candidate.write("a.txt", bytes("written"));
    assert.deepEqual([entriesOf(outside), text(await candidate.read("a.txt"))], [[], "written"]);
  },
);
