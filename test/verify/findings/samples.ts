// Small faulty projects, and the commands whose real output on them is kept in outputs/.

const LINT_PY = {
  "pkg/a.py": `import os


def load(name):
    try:
        return json.loads(name)
    except ValueError:
        raise KeyError(name)


def pick(flag):
    if flag:
        size = 1
    else:
        size = 2
    return size
`,
};
const TYPED_PY = {
  "pkg/a.py": `def half(n: int) -> int:
    return n // 2


print(half("4"))
print(json.dumps(1))
`,
};
const SYNTAX_PY = { "pkg/a.py": "def f(:\n    pass\n" };
const TYPED_TS = {
  "tsconfig.json": '{ "compilerOptions": { "strict": true, "noEmit": true, "types": [], "lib": ["es5"] } }',
  "src/a.ts": `export const size: string = 1 + 2;
export const show: (n: number) => void = (s: string) => s;
export const joined = join("a");
`,
};
const LINT_JS = {
  "src/a.js": `export function same(a, b) {
  let both = a == b;
  debugger;
  return both;
}
`,
};
const ESLINT = {
  ...LINT_JS,
  "eslint.config.mjs":
    'export default [{ rules: { eqeqeq: "error", "prefer-const": "error", "no-debugger": "warn" } }];\n',
};
const go = (body: string) => ({
  "go.mod": "module example.invalid/m\n\ngo 1.21\n",
  "calc/a.go": `package calc\n\n${body}`,
});
const BROKEN_GO = go(`func Half(n int) int { return n / 2 }

func Show() string {
\tHalf(1, 2)
\treturn strings.ToUpper("a")
}
`);
const rust = (code: string) => ({
  "Cargo.toml": '[package]\nname = "m"\nversion = "0.1.0"\nedition = "2021"\n',
  "src/lib.rs": code,
});
const BROKEN_C = {
  "a.c": 'int main(void) {\n\tint count = 1;\n\tputs("a");\n\treturn cuont;\n}\n',
};

/** By name: the command, and the files. */
export const SAMPLES: Record<string, [string, Record<string, string>]> = {
  ruff: ["ruff check --select F,B904,SIM108 pkg", LINT_PY],
  "ruff.concise": ["ruff check --select F,B904,SIM108 --output-format concise pkg", LINT_PY],
  "ruff.colour": ["env -u NO_COLOR FORCE_COLOR=1 ruff check --select F,B904,SIM108 pkg", LINT_PY],
  "ruff.sarif": ["ruff check --select F,B904,SIM108 --output-format sarif pkg", LINT_PY],
  "ruff.syntax": ["ruff check pkg", SYNTAX_PY],
  flake8: ["flake8 pkg", LINT_PY],
  pylint: ["pylint --disable=C,R pkg/a.py", LINT_PY],
  mypy: ["mypy pkg", TYPED_PY],
  "mypy.pretty": ["mypy --pretty --show-column-numbers pkg", TYPED_PY],
  "mypy.syntax": ["mypy pkg", SYNTAX_PY],
  pyright: ["pyright pkg", TYPED_PY],
  tsc: ["tsc", TYPED_TS],
  "tsc.pretty": ["tsc --pretty", TYPED_TS],
  eslint: ["eslint src", ESLINT],
  "eslint.npm": ["npm run lint", { ...ESLINT, "package.json": '{ "scripts": { "lint": "eslint src" } }' }],
  "eslint.syntax": ["eslint src", { ...ESLINT, "src/a.js": "export function (\n" }],
  biome: ["biome lint src", LINT_JS],
  "biome.check": ["biome check src", LINT_JS],
  "deno.lint": ["deno lint src", LINT_JS],
  "deno.check": ["deno check src/a.ts", { "src/a.ts": TYPED_TS["src/a.ts"] }],
  "go.build": ["go build ./...", BROKEN_GO],
  "go.vet": [
    "go vet ./...",
    go("func Same(n int) int {\n\tn = n\n\treturn n\n}\n"),
  ],
  "go.vet_broken": ["go vet ./...", BROKEN_GO],
  rustc: [
    "cargo check",
    rust('pub fn size() -> u8 {\n    "1"\n}\n\npub fn table() -> HashMap<u8, u8> {\n    todo!()\n}\n'),
  ],
  clippy: [
    "cargo clippy -- -D warnings",
    rust(
      "pub fn empty(s: &str) -> bool {\n    return s.len() == 0;\n}\n\npub fn one() -> u8 {\n    return 1;\n}\n",
    ),
  ],
  gcc: ["gcc -Werror=implicit-function-declaration -c a.c", BROKEN_C],
  "gcc.make": ["make -C lib", {
    "lib/a.c": BROKEN_C["a.c"],
    "lib/Makefile": "a.o: a.c\n\tgcc -Werror=implicit-function-declaration -c a.c\n",
  }],
  javac: ["javac src/A.java", {
    "src/A.java": 'class A {\n\tint size() { return "1"; }\n\tList<String> names;\n}\n',
  }],
  shellcheck: ["shellcheck a.sh", { "a.sh": "#!/bin/sh\ncd $1\necho `date`\n" }],
  "shellcheck.gcc": ["shellcheck -f gcc a.sh", { "a.sh": "#!/bin/sh\ncd $1\necho `date`\n" }],
};
