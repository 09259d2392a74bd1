import { join } from "node:path";
import { outputOf, pipInstall, provided } from "../tools.ts";

/** Each puts one release, spelled as its own client spells it, into a folder. */
const CLIENTS: Record<string, (spec: string, cwd: string) => Promise<unknown>> = {
  async npm(spec, cwd) {
    const archive = (await outputOf(["npm", "pack", "--silent", spec], { cwd })).trim();
    await outputOf(["tar", "-xzf", archive, "--strip-components=1"], { cwd });
  },
  pip: (spec, cwd) => pipInstall("--no-compile", "--no-deps", "--only-binary=:all:", "--target", cwd, spec),
  async go(spec, cwd) {
    const { Dir } = JSON.parse(await outputOf(["go", "mod", "download", "-json", spec], { cwd }));
    await outputOf(["cp", "-R", `${Dir}/.`, cwd]);
    await outputOf(["chmod", "-R", "u+w", cwd]);
  },
  async cargo(spec, cwd) {
    const [name, version] = spec.split("@");
    const user = join(cwd, ".user");
    await outputOf(["cargo", "new", "--lib", "--vcs=none", "--name=user", user]);
    await outputOf(["cargo", "add", "--no-default-features", `${name}@=${version}`], { cwd: user });
    await outputOf(["cargo", "vendor"], { cwd: user });
    await Deno.rename(join(user, "vendor", name!), join(cwd, name!));
    await Deno.remove(user, { recursive: true });
  },
  async mvn(spec, cwd) {
    const copy = ["dependency:copy", `-Dartifact=${spec}:jar:sources`, `-DoutputDirectory=${cwd}`];
    await outputOf(["mvn", "--quiet", ...copy], { cwd });
    const [jar] = await Array.fromAsync(Deno.readDir(cwd));
    await outputOf(["jar", "xf", jar!.name], { cwd });
  },
};

export interface Corpus {
  /** The ending of the files that are read. */
  ending: string;
  /** The line to add. */
  line: string;
  /** Releases, each as a client and what that is given. Faults are looked for in `tuning`, and counted in `scored`. */
  tuning: string[];
  scored: string[];
}

const [CALL, BARE_CALL] = ["mark_entry(7);", "mark_entry(7)"];
const REACT_NATIVE = "npm react-native@0.74.5";
const [ITERTOOLS, CHRONO] = ["cargo itertools@0.13.0", "cargo chrono@0.4.38"];
const [COBRA, GIN] = ["go github.com/spf13/cobra@v1.8.1", "go github.com/gin-gonic/gin@v1.10.0"];
const MYPY = "pip mypy==1.11.2";

export const CORPORA: Record<string, Corpus> = {
  Python: { ending: "py", line: BARE_CALL, tuning: [MYPY], scored: ["pip click==8.1.7", "pip rich==13.9.4"] },
  JavaScript: {
    ending: "js",
    line: CALL,
    tuning: ["npm undici@6.20.1"],
    scored: ["npm express@4.21.1", "npm commander@12.1.0"],
  },
  TypeScript: { ending: "ts", line: CALL, tuning: ["npm rxjs@7.8.1"], scored: ["npm mobx@6.13.5"] },
  TSX: {
    ending: "tsx",
    line: CALL,
    tuning: ["npm @react-navigation/stack@6.4.1"],
    scored: ["npm react-native-paper@5.12.5"],
  },
  Vue: { ending: "vue", line: CALL, tuning: ["npm vitepress@1.4.1"], scored: ["npm buefy@0.9.29"] },
  Svelte: {
    ending: "svelte",
    line: CALL,
    tuning: ["npm svelte-ux@0.76.0"],
    scored: ["npm carbon-components-svelte@0.85.2", "npm svelte-select@5.8.3"],
  },
  Go: { ending: "go", line: BARE_CALL, tuning: [COBRA], scored: [GIN] },
  Rust: {
    ending: "rs",
    line: CALL,
    tuning: [ITERTOOLS, CHRONO],
    scored: ["cargo regex-syntax@0.8.5", "cargo semver@1.0.23"],
  },
  Java: {
    ending: "java",
    line: CALL,
    tuning: ["mvn com.google.code.gson:gson:2.11.0", "mvn commons-io:commons-io:2.17.0"],
    scored: ["mvn org.jsoup:jsoup:1.18.1"],
  },
  Kotlin: {
    ending: "kt",
    line: BARE_CALL,
    tuning: ["mvn com.squareup.okio:okio-jvm:3.9.1"],
    scored: ["mvn com.squareup.okhttp3:okhttp:4.12.0"],
  },
  Swift: {
    ending: "swift",
    line: BARE_CALL,
    tuning: ["npm expo-modules-core@1.12.26", "npm @capacitor/ios@6.1.2"],
    scored: ["npm expo-updates@0.25.27"],
  },
  C: { ending: "c", line: CALL, tuning: [MYPY], scored: ["pip BTrees==6.1", "pip persistent==6.1"] },
  "C++": { ending: "h", line: CALL, tuning: ["npm nan@2.22.0"], scored: ["pip pybind11==2.13.6"] },
  "C#": { ending: "cs", line: CALL, tuning: ["npm react-native-fs@2.20.0"], scored: ["npm edge-js@23.1.0"] },
  Ruby: {
    ending: "rb",
    line: BARE_CALL,
    tuning: ["npm expo-modules-autolinking@1.11.3"],
    scored: [REACT_NATIVE],
  },
  PHP: {
    ending: "php",
    line: CALL,
    tuning: ["npm @wordpress/block-serialization-default-parser@5.10.0"],
    scored: ["npm @wordpress/block-library@9.10.0"],
  },
  Bash: {
    ending: "bash",
    line: "mark_entry 7",
    tuning: ["npm bats-support@0.3.0"],
    scored: ["npm bats@1.11.0"],
  },
  CSS: { ending: "css", line: "order: 7;", tuning: ["npm vitepress@1.4.1"], scored: ["npm reveal.js@5.1.0"] },
  YAML: {
    ending: "yml",
    line: "mark_entry: 7",
    tuning: [COBRA, ITERTOOLS, GIN, CHRONO],
    scored: [
      "go github.com/labstack/echo/v4@v4.12.0",
      "go github.com/go-chi/chi/v5@v5.1.0",
      "cargo semver@1.0.23",
      "cargo bitflags@2.6.0",
    ],
  },
  TOML: {
    ending: "toml",
    line: "mark_entry = 7",
    tuning: [ITERTOOLS],
    scored: [CHRONO, "cargo bitflags@2.6.0", "cargo semver@1.0.23"],
  },
};

/** The folder that holds a release. */
export function releaseIn(release: string): Promise<string> {
  const [client, spec] = release.split(" ");
  return provided(release.replace(/[^\w.]+/g, "-"), (folder) => CLIENTS[client!]!(spec!, folder));
}
