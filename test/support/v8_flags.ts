/** A test ends before V8's optimising of tree-sitter pays, and that is a quarter of the work of a small run. */
export const SHORT_LIVED = "--v8-flags=--no-wasm-tier-up,--no-wasm-dynamic-tiering";
