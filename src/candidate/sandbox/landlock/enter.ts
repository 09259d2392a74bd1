import { inspect } from "../../plain_files.ts";
import {
  cEnvironment,
  cStrings,
  dropCapabilities,
  libc,
  OPEN,
  required,
  syscall,
  syscallNumber,
  words64,
} from "./kernel.ts";
import { type Allowance, type JailPlan, LANDLOCK_SINCE, readJailPlan } from "./plan.ts";

const [EXECUTE, WRITE_FILE, READ_FILE, READ_DIR, TRUNCATE, RESOLVE_UNIX] = [1, 2, 4, 8, 1 << 14, 1 << 16];
/** The rights above, less the last, and those to make, remove and move each kind of file. */
const EVERY_FILE_RIGHT = 2 ** 15 - 1;
const [BIND, CONNECT] = [1, 2];
const ABSTRACT_SOCKETS_AND_SIGNALS = 3;
const [PATH_RULE, PORT_RULE] = [1, 2];
const [SIGPIPE, CLOSE_ON_EXEC] = [13, 4];

function allowPaths(ruleset: number, allowances: readonly Allowance[], every: number): void {
  const rights = { list: READ_DIR, read: EXECUTE | READ_FILE | READ_DIR, write: every };
  const ofPlainFiles = EXECUTE | WRITE_FILE | READ_FILE | TRUNCATE | RESOLVE_UNIX;
  for (const [path, right] of allowances) {
    const opened = libc("open", path, OPEN.path | OPEN.noFollow | OPEN.closeOnExec);
    if (opened < 0) continue;
    const allowed = inspect(path)?.isDirectory ? rights[right] : rights[right] & ofPlainFiles;
    // A rule that the kernel refuses only allows less.
    syscall("landlock_add_rule", ruleset, PATH_RULE, words64(allowed, opened));
    libc("close", opened);
  }
}

/** A test's own server may take any port, and Landlock has no ranges. Below 1024, a port may be forwarded to a resolver. */
function allowPorts(ruleset: number, { closedPorts, grantedPorts }: JailPlan): void {
  const allow = portAllower(ruleset);
  const closed = new Set(closedPorts);
  allow(0, BIND);
  for (let port = 1024; port < 65536; port++) if (!closed.has(port)) allow(port, BIND | CONNECT);
  for (const port of grantedPorts) allow(port, CONNECT);
}

/** Called for every port, so it goes without the conversions of `syscall`. */
function portAllower(ruleset: number): (port: number, rights: number) => void {
  const rule = new Int32Array(4);
  const { add } = Deno.dlopen("libc.so.6", {
    add: { name: "syscall", parameters: ["i32", "i32", "i32", "buffer", "i32"], result: "i32" },
  }).symbols;
  const number = syscallNumber("landlock_add_rule")!;
  return (port, rights) => {
    [rule[0], rule[2]] = [rights, port];
    add(number, ruleset, PORT_RULE, rule, 0);
  };
}

/** Puts this thread under Landlock, and replaces the process with the command, which ends the other threads. */
export function enterJail(argv: readonly string[]): number {
  const plan = readJailPlan();
  const every = EVERY_FILE_RIGHT | (plan.version >= LANDLOCK_SINCE.unixSockets ? RESOLVE_UNIX : 0);
  const handled = words64(
    every,
    BIND | CONNECT,
    plan.version >= LANDLOCK_SINCE.signals ? ABSTRACT_SOCKETS_AND_SIGNALS : 0,
  );
  const ruleset = required("Landlock", syscall("landlock_create_ruleset", handled, handled.byteLength, 0));
  allowPaths(ruleset, plan.allowances, every);
  allowPorts(ruleset, plan);
  const [words, env] = [cStrings(argv), cEnvironment(plan.env)];
  required("Leaving the warden's group", libc("setsid"));
  required(`Entering ${plan.cwd}`, libc("chdir", plan.cwd));
  required("Closing files", syscall("close_range", 3, 2 ** 31 - 1, CLOSE_ON_EXEC));
  // Deno ignores this signal, and the command would inherit that.
  libc("signal", SIGPIPE, 0);
  dropCapabilities();
  required("Landlock", syscall("landlock_restrict_self", ruleset, 0));
  return required(`Starting ${argv[0]}`, libc("execve", argv[0]!, words, env));
}
