import { conda, pypi, type Source } from "./install.ts";

export interface Tool {
  /** Where to get it when the machine has none that works: `conda(…)`, `pypi(…)` or `npm(…)`. */
  from?: Source;
  /** Programs that the source itself runs. */
  after?: string[];
  /** Take it from the source even when the machine has one, as for a test that expects one version's output. */
  always?: boolean;
  /** A command that succeeds only if it works, in an empty home folder. The default is `NAME --version`. */
  probe?: string;
  /** It runs other programs of its installation, and finds them on PATH. */
  runsSiblings?: boolean;
}

/**
 * The outside programs that `needs()` knows more of than their name. A linter is one line, such as
 * `ruff: { from: pypi("ruff==0.14.0"), after: ["python3", "pip3"], always: true }`.
 */
export const TOOL_TABLE: Record<string, Tool> = {
  actionlint: { from: conda("actionlint") },
  bwrap: { from: conda("bubblewrap"), probe: "bwrap --help | grep -q overlay-src" },
  cargo: { from: conda("rust"), runsSiblings: true },
  fish: { from: conda("fish") },
  flex: { from: conda("flex", "m4"), probe: "echo %% | flex -t", runsSiblings: true },
  git: { from: conda("git") },
  go: { from: conda("go-nocgo"), probe: "go version" },
  "llama-server": { from: conda("llama.cpp=*=cpu*") },
  make: { from: conda("make") },
  node: { from: conda("nodejs") },
  npm: { from: conda("nodejs"), after: ["node"] },
  pip3: { from: conda("pip"), probe: "pip3 --help | grep -q -e --python" },
  ps: { probe: "ps -p $$" },
  pwsh: { from: conda("powershell") },
  // An empty virtualenv starts in half the time of a version manager's shim and the developer's packages.
  python3: { from: async () => await pypi()() ?? await conda("python")(), always: true },
  sh: { probe: "sh -c :" },
  shellcheck: { from: conda("shellcheck") },
  tmux: { from: conda("tmux"), probe: "tmux -V" },
  zsh: { from: conda("zsh") },
};
