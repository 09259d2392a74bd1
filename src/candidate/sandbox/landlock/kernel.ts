import { Buffer } from "node:buffer";

// deno-fmt-ignore
/** The number of each system call on x86-64, and on ARM64 if it exists there. */
const SYSCALLS = {
  socket: [41, 198], socketpair: [53, 199], sendto: [44, 206], sendmsg: [46, 211], sendmmsg: [307, 269],
  chmod: [90], fchmod: [91, 52], fchmodat: [268, 53], fchmodat2: [452, 452],
  utimensat: [280, 88], utime: [132], utimes: [235], futimesat: [261],
  chown: [92], fchown: [93, 55], lchown: [94], fchownat: [260, 54],
  setxattr: [188, 5], lsetxattr: [189, 6], fsetxattr: [190, 7],
  removexattr: [197, 14], lremovexattr: [198, 15], fremovexattr: [199, 16],
  kill: [62, 129], tkill: [200, 130], tgkill: [234, 131], rt_sigqueueinfo: [129, 138], rt_tgsigqueueinfo: [297, 240],
  pidfd_open: [434, 434], pidfd_send_signal: [424, 424], prlimit64: [302, 261], fcntl: [72, 25], ioctl: [16, 29],
  shmget: [29, 194], shmat: [30, 196], shmctl: [31, 195], semget: [64, 190], semop: [65, 193], semctl: [66, 191],
  semtimedop: [220, 192], msgget: [68, 186], msgsnd: [69, 189], msgrcv: [70, 188], msgctl: [71, 187],
  mq_open: [240, 180], mq_unlink: [241, 181], add_key: [248, 217], request_key: [249, 218], keyctl: [250, 219],
  bpf: [321, 280], perf_event_open: [298, 241], io_uring_setup: [425, 425], seccomp: [317, 277],
  close_range: [436, 436], landlock_create_ruleset: [444, 444], landlock_add_rule: [445, 445],
  landlock_restrict_self: [446, 446],
};
export type Syscall = keyof typeof SYSCALLS;

export const syscallNumber = (name: Syscall): number | undefined =>
  SYSCALLS[name][Deno.build.arch === "x86_64" ? 0 : 1];

export const ERRNO = {
  EPERM: 1,
  ESRCH: 3,
  ECHILD: 10,
  EACCES: 13,
  EFAULT: 14,
  ENOSYS: 38,
  ENOTSUP: 95,
  EAFNOSUPPORT: 97,
};
export const OPEN = {
  path: 0o10000000,
  closeOnExec: 0o2000000,
  noFollow: Deno.build.arch === "x86_64" ? 0o400000 : 0o100000,
};

/** Text and arrays are passed by address. */
export type CArgument = number | bigint | string | Uint8Array | BigUint64Array | Int32Array;

const WORDS = { parameters: ["i64", "i64", "i64", "i64", "i64", "i64", "i64"], result: "i32" } as const;
type CFunction = (...words: bigint[]) => number;
const functions = new Map<string, CFunction>();
let errno: Int32Array | undefined;

export const cString = (text: string | Uint8Array): Uint8Array =>
  Buffer.concat([Buffer.from(text), Buffer.alloc(1)]);

export const addressOf = (array: ArrayBufferView): bigint =>
  Deno.UnsafePointer.value(Deno.UnsafePointer.of(array as BufferSource));

/** Calls a function of the C library. A failure gives the negative of its error number, as the kernel does. */
export function libc(name: string, ...given: CArgument[]): number {
  if (!errno) {
    const { symbols } = Deno.dlopen("libc.so.6", { __errno_location: { parameters: [], result: "pointer" } });
    errno = new Int32Array(Deno.UnsafePointerView.getArrayBuffer(symbols.__errno_location()!, 4));
  }
  const call = functions.getOrInsertComputed(
    name,
    () => Deno.dlopen("libc.so.6", { call: { name, ...WORDS } }).symbols.call as CFunction,
  );
  const held = given.map((value) => typeof value === "string" ? cString(value) : value);
  const words = held.map((value) => typeof value === "object" ? addressOf(value) : BigInt(value));
  const result = call(...WORDS.parameters.map((_, index) => words[index] ?? 0n));
  return result === -1 ? -errno[0]! : result;
}

export const syscall = (name: Syscall, ...given: CArgument[]): number =>
  libc("syscall", syscallNumber(name)!, ...given);

/** For a step without which the command must not run. */
export function required(step: string, result: number): number {
  if (result < 0) throw new Error(`${step} failed with error ${-result}`);
  return result;
}

export const words64 = (...values: (number | bigint)[]): BigUint64Array =>
  BigUint64Array.from(values, BigInt);

/** Keeps the texts of `cStrings` from being collected while only their addresses are in use. */
const inUse: Uint8Array[] = [];

/** An array of C strings, as `execve` takes. */
export function cStrings(texts: readonly string[]): BigUint64Array {
  const strings = texts.map(cString);
  inUse.push(...strings);
  return words64(...strings.map(addressOf), 0);
}

export const cEnvironment = (env: Record<string, string>): BigUint64Array =>
  cStrings(Object.entries(env).map((pair) => pair.join("=")));

const CAPABILITY_VERSION = 0x20080522;

/** Root in a container keeps its name, and loses its powers. */
export function dropCapabilities(): void {
  required("Dropping capabilities", libc("capset", Int32Array.of(CAPABILITY_VERSION, 0), new Int32Array(6)));
}
