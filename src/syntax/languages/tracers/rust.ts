import { insertion } from "../../../text/spans.ts";
import { headOf, type Trace, type Tracer } from "../../tracer.ts";

const PANIC = 'panic!("lex_broken_target");';

const reach = ({ log, unitCount }: Trace, id: number): string =>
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
    }) { ${PANIC} }
};`;

export const rustTracer: Tracer = {
  seesLoading: () => false,
  edits: (file, trace) =>
    trace.units.flatMap(({ id, functions }) =>
      functions.map((item) =>
        // A constant function can write no file, so it fails at once.
        insertion(
          item.body!.start,
          /\bconst\b[^(]*\bfn\b/.test(headOf(file, item)) ? ` if true { ${PANIC} }` : reach(trace, id),
        )
      )
    ),
};
