import { ERRNO, type Syscall, syscallNumber } from "./kernel.ts";
import { LANDLOCK_SINCE } from "./plan.ts";

// The seccomp filter covers what Landlock does not: a file's mode and times, kinds of socket, and other processes.

type Instruction = [operation: number, ifTrue: number, ifFalse: number, value: number];
/** Instructions that come to a verdict on every path. */
type Steps = Instruction[];

const [EQUALS, AT_LEAST, HAS_BITS] = [0x15, 0x35, 0x45];
const load = (offset: number): Instruction => [0x20, 0, 0, offset];
const argument = (index: number): Instruction => load(16 + 8 * index);
const masked = (bits: number): Instruction => [0x54, 0, 0, bits];
const verdict = (action: number): Steps => [[0x06, 0, 0, action]];
const answer = (errno: number): Steps => verdict(0x50000 | errno);
const when = (test: number, value: number, steps: Steps): Steps => [[test, 0, steps.length, value], ...steps];
const among = (values: number[], steps: Steps): Steps =>
  values.flatMap((value) => when(EQUALS, value, steps));
const ALLOW = verdict(0x7fff0000);
const ASK_WARDEN = verdict(0x7fc00000);

const ARCHITECTURE = Deno.build.arch === "x86_64" ? 0xc000003e : 0xc00000b7;
/** From here on come new ways to change a file's attributes, and calls that are unknown to this filter. */
const FIRST_UNKNOWN_SYSCALL = 463;
const [AF_UNIX, AF_INET, AF_NETLINK, NETLINK_ROUTE, SOCK_STREAM, SOCK_SEQPACKET] = [1, 2, 16, 0, 1, 5];
/** Connects without `connect`, and so past Landlock's ports. */
const MSG_FASTOPEN = 0x20000000;
const SETS_FILE_FLAGS = [0x40086602, 0x401c5820];
/** These make the kernel send SIGIO to any process. */
const [FCNTL_SETS_OWNER, IOCTL_SETS_OWNER] = [[8, 15], [0x8901, 0x8902]];

function rulesFor(version: number, ask: Steps): [calls: Syscall[], Steps][] {
  const refuseAmong = (
    values: number[],
  ): Steps => [argument(1), ...among(values, answer(ERRNO.EPERM)), ...ALLOW];
  const noFastOpen = (
    index: number,
  ): Steps => [argument(index), ...when(HAS_BITS, MSG_FASTOPEN, answer(ERRNO.ENOTSUP)), ...ALLOW];
  const ofType = (
    types: number[],
    steps: Steps,
  ): Steps => [argument(1), masked(0xf), ...among(types, steps), ...answer(ERRNO.EACCES)];
  const guardsSockets = version >= LANDLOCK_SINCE.unixSockets;
  const guardsSignals = version >= LANDLOCK_SINCE.signals;
  const signals: [Syscall[], Steps][] = guardsSignals ? [] : [
    [["kill", "tkill", "tgkill", "rt_sigqueueinfo", "rt_tgsigqueueinfo"], ask],
    [["pidfd_send_signal"], answer(ERRNO.ENOSYS)],
    [["fcntl"], refuseAmong(FCNTL_SETS_OWNER)],
  ];
  return [
    [["chmod", "fchmod", "fchmodat", "utimensat"], ask],
    // Programs fall back to the calls above.
    [["fchmodat2", "utime", "utimes", "futimesat"], answer(ERRNO.ENOSYS)],
    // With no capabilities no file can be given away, and programs that copy files expect this to succeed.
    [["chown", "fchown", "lchown", "fchownat"], answer(0)],
    [
      ["setxattr", "lsetxattr", "fsetxattr", "removexattr", "lremovexattr", "fremovexattr"],
      answer(ERRNO.ENOTSUP),
    ],
    [["ioctl"], refuseAmong([...SETS_FILE_FLAGS, ...guardsSignals ? [] : IOCTL_SETS_OWNER])],
    [["socket"], [
      argument(0),
      ...when(EQUALS, AF_UNIX, guardsSockets ? ALLOW : answer(ERRNO.EACCES)),
      ...when(EQUALS, AF_INET, ofType([SOCK_STREAM], ask)),
      ...when(EQUALS, AF_NETLINK, [argument(2), ...among([NETLINK_ROUTE], ALLOW), ...answer(ERRNO.EACCES)]),
      // An IPv6 socket can be moved off the loopback by binding it to a link-local address.
      ...answer(ERRNO.EAFNOSUPPORT),
    ]],
    // One of a pair of datagram sockets can send to any other.
    [["socketpair"], [
      argument(0),
      ...when(EQUALS, AF_UNIX, guardsSockets ? ALLOW : ofType([SOCK_STREAM, SOCK_SEQPACKET], ALLOW)),
      ...answer(ERRNO.EAFNOSUPPORT),
    ]],
    [["sendto", "sendmmsg"], noFastOpen(3)],
    [["sendmsg"], noFastOpen(2)],
    [["prlimit64"], [argument(0), ...among([0], ALLOW), ...answer(ERRNO.EPERM)]],
    ...signals,
    // These reach objects that the user's other programs share, or do their work out of this filter's sight.
    [["shmget", "shmat", "shmctl", "semget", "semop", "semctl", "semtimedop"], answer(ERRNO.ENOSYS)],
    [["msgget", "msgsnd", "msgrcv", "msgctl", "mq_open", "mq_unlink"], answer(ERRNO.ENOSYS)],
    [["add_key", "request_key", "keyctl", "bpf", "perf_event_open", "io_uring_setup"], answer(ERRNO.ENOSYS)],
  ];
}

/**
 * The program for seccomp. The warden is under it too, and lets its own calls through by giving `password` as their
 * unused sixth argument. A command can read neither the filter nor the warden's memory.
 */
export function seccompFilter(version: number, password: bigint): BigUint64Array {
  const [low, high] = [Number(password & 0xffffffffn), Number(password >> 32n)];
  const ifHighMatches = [load(16 + 8 * 5 + 4), ...when(EQUALS, high, ALLOW), ...ASK_WARDEN];
  const ask = [argument(5), ...when(EQUALS, low, ifHighMatches), ...ASK_WARDEN];
  const byCall = rulesFor(version, ask).flatMap(([calls, steps]) =>
    among(calls.flatMap((name) => syscallNumber(name) ?? []), steps)
  );
  const program: Steps = [
    load(4),
    [EQUALS, 1, 0, ARCHITECTURE],
    ...answer(ERRNO.ENOSYS),
    load(0),
    ...when(AT_LEAST, FIRST_UNKNOWN_SYSCALL, answer(ERRNO.ENOSYS)),
    ...byCall,
    ...ALLOW,
  ];
  return BigUint64Array.from(
    program,
    ([operation, ifTrue, ifFalse, value]) =>
      BigInt(operation + ifTrue * 2 ** 16 + ifFalse * 2 ** 24) | BigInt(value) << 32n,
  );
}
