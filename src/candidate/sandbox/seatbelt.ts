import { join } from "node:path";
import type { Env } from "../../core/platform.ts";
import { javaVariables, type Scratch } from "../environment.ts";
import { arrange, type Rule } from "./rules.ts";

export const SANDBOX_EXEC = "/usr/bin/sandbox-exec";

/** What programs need to start, and no more: not the keychain, the clipboard, name lookup or launchd. */
const SERVICES = [
  "com.apple.bsd.dirhelper",
  "com.apple.logd",
  "com.apple.system.logger",
  "com.apple.system.notification_center",
  "com.apple.system.opendirectoryd.libinfo",
  "com.apple.system.opendirectoryd.membership",
  "com.apple.FSEvents",
  "com.apple.PowerManagement.control",
  // Older releases of uv read the proxy settings at their start, and crash if they cannot.
  "com.apple.SystemConfiguration.configd",
];
const DEVICES = ["/dev/null", "/dev/zero", "/dev/ptmx", "/dev/dtracehelper", "/dev/stdout", "/dev/stderr"];

const MADE_BY_MKTEMP = `^/private/var/folders/[^/]+/[^/]+/T/tmp\\.${"[A-Za-z0-9]".repeat(8)}[^/]*`;
const ABOVE_MKTEMP = "^/private/var/folders(/[^/]+(/[^/]+(/T)?)?)?$";

/** macOS has one loopback for all, so a test's own server can be allowed only by allowing every free port. */
export interface Loopback {
  /** By the host's programs. Undefined when that is not known, and then no port counts as free. */
  inUse: readonly number[] | undefined;
  granted: readonly number[];
}

const quoted = (text: string): string => `"${text.replace(/["\\]/g, "\\$&")}"`;

function statements(rule: Rule): string[] {
  const filter = `(subpath ${quoted(rule.path)})`;
  const sockets = `network-bind network-outbound`;
  switch (rule.access) {
    case "write":
      return [`(allow file-read* file-write* ${filter})`, `(allow ${sockets} ${filter})`];
    case "link":
      return [];
    case "read":
    case "discard":
      // Nothing can be put in a file's place here, so one that needs a stand-in cannot be read.
      if (!("from" in rule && rule.from)) return [`(allow file-read* ${filter})`];
  }
  // Hidden files seem absent, as on Linux: Yarn, for one, stops at a settings file that it is forbidden to read.
  return [
    `(deny file-read* ${filter} (with errno ENOENT))`,
    `(deny file-write* ${filter})`,
    `(deny ${sockets} ${filter})`,
  ];
}

function loopbackStatements({ inUse, granted }: Loopback): string[] {
  const statement = (verdict: string) => (port: number | "*"): string =>
    `(${verdict} network-outbound (remote ip "localhost:${port}"))`;
  if (!inUse) return granted.map(statement("allow"));
  return [statement("allow")("*"), ...inUse.filter((port) => !granted.includes(port)).map(statement("deny"))];
}

/**
 * Apple's mktemp ignores TMPDIR. What other programs made with it cannot be listed, nor its name guessed; one that
 * holds something with a rule of its own, such as the repository, keeps that rule.
 */
function mktempStatements(rules: readonly Rule[]): string[] {
  const taken = new Set(rules.flatMap(({ path }) => path.match(MADE_BY_MKTEMP) ?? []));
  const exceptions = [...taken].map((path) => ` (require-not (subpath ${quoted(path)}))`).join("");
  return [
    `(allow file-read* file-write* (require-all (regex #"${MADE_BY_MKTEMP}")${exceptions}))`,
    `(allow file-read-metadata (regex #"${ABOVE_MKTEMP}"))`,
  ];
}

/** The profile for `sandbox-exec`, where the last matching statement wins. */
export function seatbeltProfile(rules: readonly Rule[], loopback: Loopback): string {
  const arranged = arrange(rules);
  const wayIn = arranged.filter(({ access }) => access !== "none" && access !== "scratch")
    .map(({ path, access }) =>
      `${access === "link" ? `(literal ${quoted(path)}) ` : ""}(path-ancestors ${quoted(path)})`
    );
  return [
    "(version 1)",
    "(deny default)",
    "(allow process-exec process-fork sysctl-read pseudo-tty ipc-posix-sem ipc-posix-shm user-preference-read)",
    '(deny sysctl-read (sysctl-name-prefix "kern.procargs"))',
    // Java and V8 ask about the processor by writing to these.
    '(allow sysctl-write (sysctl-name "kern.grade_cputype") (sysctl-name "kern.tcsm_enable"))',
    '(allow iokit-open (iokit-registry-entry-class "RootDomainUserClient"))',
    "(allow signal process-info* (target same-sandbox))",
    "(allow mach-priv-task-port (target same-sandbox))",
    `(allow mach-lookup ${SERVICES.map((name) => `(global-name ${quoted(name)})`).join(" ")})`,
    "(allow file-read*)",
    `(allow file-write-data file-ioctl (subpath "/dev/fd") ${
      DEVICES.map((path) => `(literal ${quoted(path)})`).join(" ")
    })`,
    // Only the terminals that were opened inside the sandbox, and not the user's.
    '(allow file-write* file-ioctl (require-all (regex #"^/dev/ttys[0-9]+") (extension "com.apple.sandbox.pty")))',
    // F_MAKECOMPRESSED and F_TRANSFEREXTENTS change a file that is open only for reading.
    "(deny system-fcntl (fcntl-command 80 110))",
    "(allow system-socket (socket-domain AF_UNIX))",
    "(allow system-socket (require-all (socket-domain AF_SYSTEM) (socket-protocol 2)))",
    '(allow network-bind network-inbound (local ip "localhost:*"))',
    ...loopbackStatements(loopback),
    ...arranged.flatMap(statements),
    ...mktempStatements(rules),
    ...wayIn.map((filters) => `(allow file-read-metadata ${filters})`),
    "",
  ].join("\n");
}

/** What makes Apple's tools and Java keep to the profile. */
export const seatbeltVariables = ({ temp, cache }: Scratch): Env => ({
  // Apple's python3, git, make and cc look themselves up in this file, and complain when they cannot write it.
  xcrun_db: join(cache, "xcrun_db"),
  ...javaVariables(temp),
  CLANG_MODULE_CACHE_PATH: join(cache, "clang"),
});
