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
];
const DEVICES = ["/dev/null", "/dev/zero", "/dev/ptmx", "/dev/dtracehelper", "/dev/stdout", "/dev/stderr"];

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
  return [`(deny file-read* file-write* ${filter})`, `(deny ${sockets} ${filter})`];
}

/**
 * The profile for `sandbox-exec`, where the last matching statement wins. macOS has one loopback for all, so
 * a test's own server can be allowed only by allowing every port but `closedPorts`, those in use on the host.
 */
export function seatbeltProfile(rules: readonly Rule[], closedPorts: readonly number[]): string {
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
    "(allow signal process-info* (target same-sandbox))",
    `(allow mach-lookup ${SERVICES.map((name) => `(global-name ${quoted(name)})`).join(" ")})`,
    "(allow file-read*)",
    `(allow file-write-data file-ioctl (subpath "/dev/fd") ${
      DEVICES.map((path) => `(literal ${quoted(path)})`).join(" ")
    })`,
    "(allow system-socket (socket-domain AF_UNIX))",
    '(allow network-bind network-inbound (local ip "localhost:*"))',
    '(allow network-outbound (remote ip "localhost:*"))',
    ...closedPorts.map((port) => `(deny network-outbound (remote ip "localhost:${port}"))`),
    ...arranged.flatMap(statements),
    ...wayIn.map((filters) => `(allow file-read-metadata ${filters})`),
    "",
  ].join("\n");
}

/** The listening ports in the output of `netstat -an -p tcp`. */
export function listeningPorts(netstat: string): number[] {
  const ports = [...netstat.matchAll(/^tcp\S*\s+\d+\s+\d+\s+\S+\.(\d+)\s+\S+\s+LISTEN/gm)];
  return [...new Set(ports.map(([, port]) => Number(port)))];
}
