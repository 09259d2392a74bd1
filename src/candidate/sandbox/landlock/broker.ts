import { Buffer } from "node:buffer";
import { linuxProcess, linuxProcesses, processTree } from "../../../core/memory.ts";
import {
  type CArgument,
  cString,
  ERRNO,
  libc,
  OPEN,
  type Syscall,
  syscall,
  syscallNumber,
  words64,
} from "./kernel.ts";

const [RECEIVE, RESPOND, HAND_OVER] = [0xc0502100, 0xc0182101, 0x40182103];
const [LET_IT_RUN, AS_THE_RESULT] = [1n, 2n];
const [AT_FDCWD, AT_SYMLINK_NOFOLLOW, PATH_MAX] = [-100, 0x100, 4096];
const [IPPROTO_TCP, TCP_SYNCNT, SOL_SOCKET, SO_BINDTODEVICE] = [6, 7, 1, 25];

/** A system call that waits for the warden. */
interface HeldCall {
  id: bigint;
  pid: number;
  raw: bigint[];
  /** The arguments as C's `int`. */
  ints: number[];
}

/** The call's result; `run` lets the kernel go on with it, and `answered` says that it has its result. */
type Ruling = number | "run" | "answered";

/** A file's name need not be UTF-8, so paths here have one character for each byte. */
const bytesOf = (path: string): Buffer => Buffer.from(path, "latin1");

function memoryOf(pid: number, address: bigint, length: number): Buffer | undefined {
  const memory = libc("open", `/proc/${pid}/mem`, OPEN.closeOnExec);
  if (memory < 0) return undefined;
  const bytes = Buffer.alloc(length);
  const read = libc("pread", memory, bytes, length, address);
  libc("close", memory);
  return read > 0 ? bytes : undefined;
}

/** The warden's way to the file that a process means by a folder's descriptor and a path. */
function pathMeant(pid: number, folder: number, address: bigint): string | undefined {
  const base = `/proc/${pid}/${folder === AT_FDCWD ? "cwd" : `fd/${folder}`}`;
  const path = address ? memoryOf(pid, address, PATH_MAX)?.toString("latin1").split("\0")[0] : "";
  if (!path) return path === "" ? base : undefined;
  return path.startsWith("/")
    ? path.replace(/^\/proc\/self\/|^\/dev\/(?=fd\/)/, `/proc/${pid}/`)
    : `${base}/${path}`;
}

/** Rules on the calls that the filter holds up. It acts itself wherever a command could change a checked argument. */
export class Broker {
  readonly #writable: string[];

  constructor(
    private readonly listener: number,
    private readonly password: bigint,
    writable: readonly string[],
  ) {
    this.#writable = writable.filter((path) => !path.startsWith("/dev/") || path.startsWith("/dev/shm"))
      .map((path) => `${Buffer.from(path).toString("latin1")}/`);
  }

  /** Makes a call that the filter would hold up. */
  own(name: Syscall, ...given: CArgument[]): number {
    return syscall(name, ...[0, 1, 2, 3, 4].map((index) => given[index] ?? 0), this.password);
  }

  answerOne(): void {
    const notice = new BigUint64Array(10);
    if (libc("ioctl", this.listener, RECEIVE, notice) < 0) return;
    const [, , pid, , number] = new Int32Array(notice.buffer);
    const raw = [...notice.subarray(4)];
    const call = { id: notice[0]!, pid: pid!, raw, ints: raw.map((word) => Number(BigInt.asIntN(32, word))) };
    const ruling = this.#rule(number!, call);
    if (ruling === "answered") return;
    const outcome = ruling === "run" ? LET_IT_RUN << 32n : BigInt.asUintN(32, BigInt(ruling));
    libc("ioctl", this.listener, RESPOND, words64(call.id, 0, outcome));
  }

  #rule(number: number, call: HeldCall): Ruling {
    const { pid, raw, ints } = call;
    const setMode = (path: string | undefined, mode: number): number =>
      this.#ifWritable(path, 0, (file) => this.own("fchmodat", AT_FDCWD, file, mode));
    switch (number) {
      case syscallNumber("chmod"):
        return setMode(pathMeant(pid, AT_FDCWD, raw[0]!), ints[1]!);
      case syscallNumber("fchmod"):
        return setMode(pathMeant(pid, ints[0]!, 0n), ints[1]!);
      case syscallNumber("fchmodat"):
        return setMode(pathMeant(pid, ints[0]!, raw[1]!), ints[2]!);
      case syscallNumber("utimensat"): {
        const times = raw[2] ? memoryOf(pid, raw[2], 32) : 0;
        if (times === undefined) return -ERRNO.EFAULT;
        const flags = raw[1] && ints[3]! & AT_SYMLINK_NOFOLLOW ? OPEN.noFollow : 0;
        const setTimes = (file: string): number => this.own("utimensat", AT_FDCWD, file, times);
        return this.#ifWritable(pathMeant(pid, ints[0]!, raw[1]!), flags, setTimes);
      }
      case syscallNumber("socket"):
        return this.#loopbackSocket(call);
      default:
        return signalRuling(ints[0]!);
    }
  }

  /** Opens the file first, and judges what was opened, so that no link or rename can lead elsewhere in between. */
  #ifWritable(path: string | undefined, flags: number, change: (file: string) => number): number {
    if (path === undefined) return -ERRNO.EPERM;
    const opened = libc("open", cString(bytesOf(path)), OPEN.path | OPEN.closeOnExec | flags);
    if (opened < 0) return opened;
    const [file, name] = [`/proc/self/fd/${opened}`, Buffer.alloc(PATH_MAX)];
    const real = `${name.toString("latin1", 0, Math.max(0, libc("readlink", file, name, PATH_MAX)))}/`;
    const result = this.#writable.some((folder) => real.startsWith(folder)) ? change(file) : -ERRNO.EACCES;
    libc("close", opened);
    return result;
  }

  /** Landlock tells ports apart, but not addresses. Only a capability can untie a socket from its device. */
  #loopbackSocket({ id, ints: [domain, type, protocol] }: HeldCall): Ruling {
    if (protocol !== 0 && protocol !== IPPROTO_TCP) return -ERRNO.EACCES;
    const socket = this.own("socket", domain!, type!, IPPROTO_TCP);
    if (socket < 0) return socket;
    // A connection to another machine gets no answer, and should give up in seconds.
    libc("setsockopt", socket, IPPROTO_TCP, TCP_SYNCNT, Int32Array.of(2), 4);
    let result = libc("setsockopt", socket, SOL_SOCKET, SO_BINDTODEVICE, "lo", 3);
    const handing = words64(
      id,
      AS_THE_RESULT | BigInt(socket) << 32n,
      BigInt(type! & OPEN.closeOnExec) << 32n,
    );
    if (result === 0) result = libc("ioctl", this.listener, HAND_OVER, handing);
    libc("close", socket);
    return result < 0 ? result : "answered";
  }
}

/** A signal may go to the command's own processes: `target` is one, or a thread, or a group if it is negative. */
function signalRuling(target: number): Ruling {
  if (target === 0) return "run";
  if (target < 0) {
    const all = linuxProcesses();
    const isIt = ({ group }: { group: number }): boolean => group === -target;
    if (target === -1 || -target === Deno.pid) return -ERRNO.EPERM;
    return processTree(all, Deno.pid).some(isIt) ? "run" : all.some(isIt) ? -ERRNO.EPERM : -ERRNO.ESRCH;
  }
  let { parent } = linuxProcess(String(target));
  if (Number.isNaN(parent)) return -ERRNO.ESRCH;
  while (parent > 1 && parent !== Deno.pid) ({ parent } = linuxProcess(String(parent)));
  return parent === Deno.pid ? "run" : -ERRNO.EPERM;
}
