import { linuxProcesses, processTree } from "../../../core/memory.ts";
import { selfArgv } from "../../../core/runtime.ts";
import { Broker } from "./broker.ts";
import { seccompFilter } from "./filter.ts";
import {
  addressOf,
  cEnvironment,
  cStrings,
  dropCapabilities,
  libc,
  required,
  syscall,
  words64,
} from "./kernel.ts";
import { ENTER, readJailPlan } from "./plan.ts";

const [SET_CHILD_SUBREAPER, SET_NO_NEW_PRIVS] = [36, 38];
const [SET_FILTER, NEW_LISTENER, WAIT_KILLABLE] = [1, 8, 32];
const [WNOHANG, POLLIN, SIGKILL] = [1, 1, 9];
/** How long a process that its parent left may stay a zombie. */
const REAP_EVERY_MS = 100;

const watch = (pid: number): number => required("Watching a process", syscall("pidfd_open", pid, 0));

/** Collects the children that have ended, and says whether any is left. */
function reap(codes: Map<number, number>): boolean {
  for (const status = new Int32Array(1);;) {
    const pid = libc("waitpid", -1, status, WNOHANG);
    if (pid <= 0) return pid === 0;
    const signal = status[0]! & 0x7f;
    codes.set(pid, signal ? 128 + signal : status[0]! >> 8);
  }
}

/**
 * Runs one command under Landlock and seccomp, and stays outside Landlock itself. It answers the calls that the
 * filter holds up, and ends all that the command started once the command, its own parent or lex has ended.
 * A filter binds only the thread that sets it, so nothing here may leave this thread.
 */
export function runWarden(argv: readonly string[]): number {
  const { version, allowances, lexPid } = readJailPlan();
  const masters = [libc("getppid"), lexPid].map(watch);
  // lex ends a command by killing its parent's group, and the warden must outlive that.
  required("Leaving the process group", libc("setsid"));
  required("Adopting orphans", libc("prctl", SET_CHILD_SUBREAPER, 1));
  required("Giving up new privileges", libc("prctl", SET_NO_NEW_PRIVS, 1));
  const password = crypto.getRandomValues(new BigUint64Array(1))[0]!;
  const filter = seccompFilter(version, password);
  const program = words64(filter.length, addressOf(filter));
  const listener = required("seccomp", syscall("seccomp", SET_FILTER, NEW_LISTENER | WAIT_KILLABLE, program));
  const broker = new Broker(
    listener,
    password,
    allowances.flatMap(([path, right]) => right === "write" ? path : []),
  );

  const [started, entering] = [new Int32Array(1), [...selfArgv(), ENTER, ...argv]];
  const env = cEnvironment(Deno.env.toObject());
  required(
    "Starting the command",
    -libc("posix_spawn", started, entering[0]!, 0, 0, cStrings(entering), env),
  );
  const [command, codes] = [started[0]!, new Map<number, number>()];
  try {
    dropCapabilities();
    const watched = [listener, watch(command), ...masters];
    for (let isOver = false; !isOver; reap(codes)) {
      const polled = Int32Array.from(watched.flatMap((descriptor) => [descriptor, POLLIN]));
      libc("poll", polled, watched.length, REAP_EVERY_MS);
      const [isAsked, ...ended] = watched.map((_, index) => (polled[2 * index + 1]! >> 16 & POLLIN) !== 0);
      if (isAsked) broker.answerOne();
      isOver = ended.includes(true);
    }
  } finally {
    while (reap(codes)) {
      for (const { pid } of processTree(linuxProcesses(), Deno.pid)) {
        if (pid !== Deno.pid) broker.own("kill", pid, SIGKILL);
      }
      libc("usleep", 1000);
    }
  }
  return codes.get(command)!;
}
