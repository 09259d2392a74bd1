import type { StandardLibrary } from "./library.ts";

/** Nothing in a file tells whether it runs on Node, so Node's modules are only imported as the project does. */
export default {
  isBuiltIn: (name) => name in globalThis || name === "window" || name === "document",
  importOf: () => undefined,
} satisfies StandardLibrary;
