import { FIX, framesIn, type Runner } from "./runner.ts";

/** The interpreter, with pyenv, pip and uv. */
export const python: Runner = {
  frames: (failure) => framesIn(failure, /^\s*(?:E +)?File "(.+)", line (\d+)/).reverse(),
  spellings(word) {
    const parts = /^\w+(?:\.\w+)*$/.test(word) ? word.split(".") : [];
    const modules = parts.map((_, dropped) => parts.slice(0, parts.length - dropped).join("/") + ".py");
    return parts.length > 0 ? [...modules, parts.join("/")] : undefined;
  },
  cannotStart: [
    {
      pattern: /^(?:\S*|[A-Z]:\\.*)python[\w.]*: No module named '?([\w.]+)/,
      fix: "Install it, or name the virtualenv's own python.",
    },
    { pattern: /^(?:\S*|[A-Z]:\\.*)python[\w.]*: can't open file '(.+?)'/, fix: FIX.path },
    { pattern: /^pyenv: (\S+): (?:command not found|No such file)/, fix: FIX.install },
    { pattern: /^pyenv: version .* is not installed/, fix: FIX.toolchain, curedBy: /^\.python-version$/ },
  ],
  // A traceback that a program only logs starts inside a function.
  failedCheck:
    /^Traceback .*\n {2}File .*, in (?:<module>|_run_module_as_main)\n(?: {2}.*\n)*AssertionError/m,
  neverLoaded: /SyntaxError|IndentationError|ImportError|ModuleNotFoundError/,
  downloading: /No matching distribution|Failed to (?:download|fetch)/,
  configuration: /^(?:site|user)customize\.py$/,
  launcher: /(?:^|\/)(?:manage|setup|run_?tests)\.py$/,
  dependencies: /(?:^|\/)\.?venv\//,
  quotingFrame: /^\s*File ".*", line \d+/,
  libraryFrame: /site-packages|dist-packages|[\\/]lib[\\/]python\d|\\Lib\\|<frozen /,
  noise: /^Traceback \(most recent call last\):$/,
};
