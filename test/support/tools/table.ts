import { conda, npm, pypi, type Source } from "./install.ts";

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

/** Tests read what these print, so the version is pinned. */
const fromPypi = (spec: string): Tool => ({ from: pypi(spec), after: ["python3", "pip3"], always: true });
const fromNpm = (spec: string): Tool => ({ from: npm(spec), after: ["npm"], always: true });

/** The outside programs that `needs()` knows more of than their name. */
export const TOOL_TABLE: Record<string, Tool> = {
  actionlint: { from: conda("actionlint") },
  biome: fromNpm("@biomejs/biome@2.6.11"),
  bwrap: { from: conda("bubblewrap"), probe: "bwrap --help | grep -q overlay-src" },
  cargo: { from: conda("rust"), runsSiblings: true },
  eslint: fromNpm("eslint@10.17.0"),
  fish: { from: conda("fish") },
  flake8: fromPypi("flake8==7.5.0"),
  flex: { from: conda("flex", "m4"), probe: "echo %% | flex -t", runsSiblings: true },
  git: { from: conda("git") },
  go: { from: conda("go-nocgo"), probe: "go version" },
  javac: { from: conda("openjdk") },
  "llama-server": { from: conda("llama.cpp=*=cpu*") },
  make: { from: conda("make") },
  mypy: fromPypi("mypy==2.5.0"),
  node: { from: conda("nodejs") },
  npm: { from: conda("nodejs"), after: ["node"] },
  pip3: { from: conda("pip"), probe: "pip3 --help | grep -q -e --python" },
  ps: { probe: "ps -p $$" },
  pwsh: { from: conda("powershell") },
  pylint: fromPypi("pylint==4.2.1"),
  pyright: fromNpm("pyright@1.1.414"),
  // An empty virtualenv starts in half the time of a version manager's shim and the developer's packages.
  python3: { from: async () => await pypi()() ?? await conda("python")(), always: true },
  pytest: fromPypi("pytest==8.3.5"),
  ruff: fromPypi("ruff==0.17.8"),
  sh: { probe: "sh -c :" },
  shellcheck: { from: conda("shellcheck") },
  tmux: { from: conda("tmux"), probe: "tmux -V" },
  tsc: fromNpm("typescript@7.1.2"),
  zsh: { from: conda("zsh") },
};
