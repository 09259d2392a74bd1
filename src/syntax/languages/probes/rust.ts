import type { Node } from "web-tree-sitter";
import { insertion } from "../../../text/spans.ts";
import { lineage } from "../../nodes.ts";
import type { Probing } from "../../probes.ts";
import { childrenOfType } from "../../shape.ts";

/** Each test has a thread with its name. The crate may have no prelude, and deny every warning. */
const helper = (tag: number, log: string): string => `
#[allow(warnings, unused)]
fn lex_probe_${tag}(number: u32) {
    extern crate std as lex;
    type Seen = lex::cell::RefCell<lex::collections::BTreeSet<u32>>;
    lex::thread_local!(static SEEN: Seen = Seen::default());
    let _ = SEEN.try_with(|seen| {
        let mut seen = seen.try_borrow_mut().ok()?;
        if !seen.insert(number) { return None; }
        let thread = lex::thread::current();
        let key = lex::format!("{}{:?}", lex::process::id(), thread.id());
        let mut line = lex::format!("{} {}\\n", key, number);
        if seen.len() == 1 { line = lex::format!("{} @{}\\n{}", key, thread.name().unwrap_or(""), line); }
        let mut log = lex::fs::OpenOptions::new().append(true).open(${log}).ok()?;
        lex::io::Write::write_all(&mut log, line.as_bytes()).ok()
    });
}
`;

/** An attribute belongs to the statement below it. */
const startOf = (node: Node): number =>
  node.previousNamedSibling?.type === "attribute_item" ? startOf(node.previousNamedSibling) : node.startIndex;

export const rustProbing: Probing = {
  functions: /^function_item$/,
  blocks: /^block$/,
  statements: /^(?!.*(?:comment|attribute_item|label)$)/,
  skips: (node) =>
    /^(?:const_item|static_item|const_block|array_type|type_arguments)$/.test(node.type) ||
    (node.type === "function_item" &&
      /\bconst\b/.test(childrenOfType(node, "function_modifiers")[0]?.text ?? "")),
  plant(_, probes, { text, tag, log }) {
    // A module sees no function of the one around it.
    const ends = probes.map(({ node }) =>
      (lineage(node).find(({ type }) => type === "mod_item")?.endIndex ?? text.length + 1) - 1
    );
    return [
      ...probes.map(({ node, id }) => insertion(startOf(node), `lex_probe_${tag}(${id}); `)),
      ...new Set(ends).values().map((end) => insertion(end, helper(tag, log))),
    ];
  },
};
