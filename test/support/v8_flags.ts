/** A test's process ends before it pays to optimise tree-sitter's code, or to start with a small heap. */
export const SHORT_LIVED = "--v8-flags=--no-wasm-tier-up,--no-wasm-dynamic-tiering,--min-semi-space-size=16";
