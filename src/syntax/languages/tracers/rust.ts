import { insertion, slice } from "../../../text/spans.ts";
import { headOf } from "../../item.ts";
import type { Trace, Tracer } from "../../tracer.ts";

const PANIC = 'panic!("lex_broken_target");';

const reach = ({ log, unitCount }: Trace, id: number, failure = PANIC): string =>
  ` #[allow(warnings)] {
    extern crate std;
    use std::io::Write;
    static FAILS: std::sync::OnceLock<bool> = std::sync::OnceLock::new();
    let path = ${JSON.stringify(log)};
    if *FAILS.get_or_init(|| {
        std::fs::OpenOptions::new().append(true).open(path)
            .and_then(|mut log| log.write_all(b"reached ${id}\\n"))
            .and_then(|_| std::fs::read_to_string(path))
            .map_or(true, |lines| (0..${unitCount}).all(|each| lines.contains(&std::format!("reached {}\\n", each))))
    }) { ${failure} }
};`;

/** Cargo runs tests from its `deps` folder, and programs from the folder above. */
const reachOnReturn = (trace: Trace, id: number): string =>
  ` #[allow(warnings)] let _lex_guard = {
    extern crate std;
    struct Guard(bool);
    fn reach() { ${reach(trace, id)} }
    impl std::ops::Drop for Guard {
        fn drop(&mut self) {
            if self.0 && std::thread::panicking() { std::panic::catch_unwind(reach); } else if self.0 { reach() }
        }
    }
    let is_test = std::env::current_exe().map_or(false, |path| path.with_file_name("").ends_with("deps"));
    if !is_test { reach() }
    Guard(is_test)
};`;

export const rustTracer: Tracer = {
  seesLoading: () => false,
  edits: (file, trace) =>
    trace.units.flatMap(({ id, functions }) =>
      functions.map((item) =>
        // A constant function can write no file, so it fails at once.
        insertion(
          item.body!.start,
          /\bconst\b[^(]*\bfn\b/.test(headOf(file, item))
            ? ` if true { ${PANIC} }`
            // A test that expects a panic fails by having none.
            : item.leads.some((lead) => /^#\[should_panic\b/.test(slice(file.text, lead)))
            ? reach(trace, id, "return;")
            : (trace.mayExit ? reachOnReturn : reach)(trace, id),
        )
      )
    ),
};
