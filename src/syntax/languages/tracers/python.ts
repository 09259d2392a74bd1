import { indentBefore, insertion, slice } from "../../../text/spans.ts";
import type { Trace, Tracer } from "../../tracer.ts";

const support = ({ log, unitCount, path, units, scripts, onlyWatches, callsItself }: Trace): string => `
def _lex_start():
    import functools, inspect, io, os, sys
    entry = "/" + os.path.splitext(sys.argv[0] if sys.argv else "")[0].replace("\\\\", "/")
    script = any(entry.endswith("/" + end) for end in ${JSON.stringify(scripts)})
    testing = __name__ != "__main__" and (script or "unittest" in sys.modules or "_pytest" in sys.modules)
    fails, reached, called = False, set(), set()
    waiting = set() if testing else None
    def note(line):
        try:
            with io.FileIO(${JSON.stringify(log)}, "a+") as log:
                log.write((line + "\\n").encode())
                log.seek(0)
                return log.read().decode().split("\\n")
        except Exception:
            return None
    def expects_failure():
        frame = sys._getframe()
        while frame:
            if frame.f_code.co_name == "pytest_pyfunc_call" and frame.f_locals["pyfuncitem"].get_closest_marker("xfail"):
                return True
            if frame.f_globals.get("__name__") == "unittest.case" and getattr(frame.f_locals.get("outcome"), "expecting_failure", False):
                return True
            frame = frame.f_back
    def reach(unit):
        nonlocal fails
        if waiting is not None:
            return waiting.add(unit)
        if unit not in reached:
            if testing and expects_failure():
                return
            reached.add(unit)
            lines = note("reached %d" % unit)
            fails = not lines or set(lines) >= {"reached %d" % each for each in range(${unitCount})}
        if fails and not (script and ${onlyWatches ? "True" : "False"}):
            raise Exception("lex_broken_target")
    def catches_exit():
        return os.path.isfile(sys.argv[0]) and b"SystemExit" in io.FileIO(sys.argv[0]).read()
    def trace(unit, function):
        async def awaited(*args, **keywords):
            reach(unit)
            return await function(*args, **keywords)
        def traced(*args, **keywords):
            if not (script or testing):
                reach(unit)
                return function(*args, **keywords)
            first = unit not in called
            if first:
                called.add(unit)
                note("opened")
            try:
                return function(*args, **keywords)
            except SystemExit as error:
                if script and not error.code and not catches_exit():
                    note("opened")
                    os._exit(0)
                raise
            finally:
                if first:
                    note("closed")
                reach(unit)
        return functools.wraps(function)(awaited if inspect.iscoroutinefunction(function) else traced)
    def loaded():
        nonlocal waiting
        early, waiting = waiting, None
        if early is not None:
            note("closed")
            for unit in ${callsItself ? "[]" : "early"}:
                reach(unit)
    note(${JSON.stringify(`seen ${path}`)})
    if testing:
        note("opened")
    for unit in ${
  JSON.stringify(units.filter(({ functions }) => functions.length === 0).map(({ id }) => id))
}:
        reach(unit)
    return lambda unit: functools.partial(trace, unit), loaded
_lex_trace, _lex_loaded = _lex_start()
`;

const UNCHECKED = "# mypy: ignore-errors\n# flake8: noqa\n# pylint: skip-file\n# fmt: off\n";

export const pythonTracer: Tracer = {
  seesLoading: () => true,
  watches: true,
  edits({ text, items }, trace) {
    const first = items.find((item) =>
      item.kind !== "header" && item.kind !== "comment" &&
      !slice(text, item.code).startsWith("from __future__")
    );
    return [
      insertion(first?.start ?? text.length, `\n${UNCHECKED}${support(trace)}`),
      ...trace.units.flatMap(({ id, functions }) =>
        functions.map(({ code }) =>
          insertion(code.start, `@_lex_trace(${id})\n${indentBefore(text, code.start) ?? ""}`)
        )
      ),
      insertion(text.length, "\n_lex_loaded()\n"),
    ];
  },
};
