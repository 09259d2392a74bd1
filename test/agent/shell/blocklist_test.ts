import assert from "node:assert/strict";
import { changesGit, whyBlocked } from "../../../src/agent/shell/blocklist.ts";
import { loopbackUrl } from "../../../src/agent/shell/fetch_url.ts";
import { parseGitCommands } from "../../../src/agent/shell/real_git.ts";

// These lines are only ever matched as text.

const BLOCKED = [
  ...[
    "sudo make install",
    "cd x && /usr/bin/sudo ls",
    "sh -c 'sudo ls'",
    "env A=1 sudo ls",
    "echo $(doas id)",
  ],
  ...[
    "rm -rf /",
    "rm -rf /*",
    "rm -r -f ~",
    "rm -rf ~/",
    'rm -rf "$HOME"',
    "rm -fr ${HOME}/*",
    "find / -delete",
  ],
  ...[":(){ :|:& };:", "bomb() { bomb | bomb & }; bomb", "mkfs.ext4 /dev/sda", "dd if=x of=/dev/sda"],
  ...["git push --force", "git push -f origin", "git push --force-with-lease", "git push origin +main"],
  ...[
    "git -C . reset --hard",
    "git clean -xfd",
    "git checkout -f",
    "git branch -D old",
    "git switch -C main",
  ],
  ...["git add -f .env", "git tag -f v1", "git push '--force'", 'bash -c "git push -f"'],
];
const ALLOWED = [
  ...["grep sudo README.md", "rm -rf build/", "rm -rf ./dist ~/x/y", "rm /tmp/x", "sum file", "ls /"],
  ...[
    "git grep -f patterns",
    "git commit -m 'drop the -f flag'",
    "git push origin main",
    "git commit --fixup x",
  ],
];

Deno.test("whyBlocked() stops the worst slips, and nothing like them", () => {
  assert.deepEqual(BLOCKED.filter((command) => !whyBlocked(command)), []);
  assert.deepEqual(ALLOWED.filter(whyBlocked), []);
});

Deno.test("changesGit() tells reading from changing", () => {
  const reads = [
    "git status",
    "git --no-pager log -3 | head",
    "git branch -a",
    "git branch 2>&1",
    "git stash list",
  ];
  const others = ["grep 'git commit' README.md", "echo $(git branch --show-current)", "cat .gitignore"];
  const changes = [
    "git commit -m x",
    "git status; git add .",
    "git branch new",
    "git stash",
    "git -C a tag v1",
  ];
  assert.deepEqual([...reads, ...others, ...changes].filter(changesGit), changes);
});

Deno.test("parseGitCommands() takes git commands joined by &&, and nothing more", () => {
  assert.deepEqual(parseGitCommands(`git add 'a b' && git commit -m "it's && done; really"`), [
    ["add", "a b"],
    ["commit", "-m", "it's && done; really"],
  ]);
  const refused = [
    ...["git add . && make", "git add .; ls", "git add . | cat", 'git commit -m "$(id)"', "git add .\nls"],
    ...[
      "git -c core.editor=x commit",
      "git config a b",
      "git rebase -x make main",
      "git push --receive-pack=x",
    ],
  ];
  for (const line of refused) {
    assert.throws(() => parseGitCommands(line), /stand alone|not open to you/, line);
  }
});

Deno.test("loopbackUrl() admits http on this machine alone", () => {
  assert.equal(loopbackUrl("localhost:3000/a").href, "http://localhost:3000/a");
  assert.equal(loopbackUrl("http://0.0.0.0:3000").hostname, "127.0.0.1");
  for (
    const url of [
      "http://example.invalid",
      "http://127.0.0.1@example.invalid",
      "file:///x",
      "http://127.0.0.1.invalid",
    ]
  ) {
    assert.throws(() => loopbackUrl(url), /only http on loopback/, url);
  }
  assert.throws(() => loopbackUrl("//example.invalid/", new URL("http://127.0.0.1:3000")), /The redirect/);
});
