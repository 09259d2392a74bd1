// What makes more than one tool look away.

export const PYTHON_SOURCES = /\.pyi?$/;
export const SCRIPT_SOURCES = /\.(?:[cm]?[jt]sx?|vue|svelte|astro)$/;

export const PYTHON_ESCAPES =
  /#\s*type:\s*ignore|(?<![\w'"] |\w)Any\b(?! [a-z]{3})|\bcast\(|\bno_type_check\b/;

/** `any`, a cast other than `as const`, and the `!` that denies a null. None changes what the code does. */
export const SCRIPT_ESCAPES =
  /@ts-(?:ignore|expect-error|nocheck)|[:<,|=(]\s*any\b(?!\s*\()|(?<!^\s*(?:import|export (?:type )?[{*]).*)\bas\s+(?!const\b)[\w{[(]|[\w)\]]!(?=[.,;)[\]]|\s[^=]|:|$)|[=(,]\s*<\w+(?:\[\])?>\s*[\w{[]/m;
