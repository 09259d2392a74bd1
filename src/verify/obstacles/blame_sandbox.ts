import { dirname } from "node:path";
import type { Candidate } from "../../candidate/candidate.ts";
import { removedVariables } from "../../candidate/environment.ts";
import { grantsFor } from "../../candidate/grants.ts";
import { contains } from "../../candidate/paths.ts";
import type { Job } from "../../core/job.ts";
import { shellQuote } from "../../core/platform.ts";
import { anyRunner } from "../runners/registry.ts";
import { mentions } from "../tests/test_paths.ts";
import { allow, type Blame, type Evidence, readsVariable, UNSET } from "./blame.ts";
import { maskedFile } from "./masked_file.ts";

const MAX_PROBES = 8;
const CONNECT_TIMEOUT_MS = 2000;
const OPEN_TIMEOUT_MS = 30_000;

/** Lines that quote code or compare values can hold any words at all, so they prove nothing. */
const QUOTING =
  /[Aa]ssert|\b(?:[Ee]xpect(?:ed)?|[Rr]eceived|actual|want|left|right)\b|^\s*(?:E\s+)?[-+>?] |^\s*>?\s*\d+ ?\||^\s*(?:raise|throw|return|except|if|with|print)\b|^\s*(?:ok|[✔✓])\s|\.\.\. ok$/;

const REFUSED =
  /ECONNREFUSED|\bfetch failed\b|Connection ?refused|Could(?:n't| not) connect to server|connect E(?:PERM|ACCES)|connect: (?:operation not permitted|permission denied)|\[Errno 13\] Permission denied(?!:)/i;
const LOOPBACK_PORT =
  /(?:localhost|127\.0\.0\.1|\[?::1\]?|0\.0\.0\.0)['")]*(?::|,? ?(?:port[ =])?)(\d{2,5})\b/gi;
const NAMED_PORT = /port\w*['"]?\s*(?:[:=,]|\|\||\?\?)\s*['"]?(\d{2,5})\b/gi;
const SERVES = /\b(?:listen|Listen\w*|bind|serve|serve_forever|HTTPServer|TCPServer|createServer)\(/;
const NO_NETWORK =
  /EAI_AGAIN|\bENOTFOUND|ENETUNREACH|ENOTCACHED|Temporary failure in name resolution|Name or service not known|nodename nor servname|Could(?:n't| not) resolve host|Network is unreachable|dial tcp: lookup|dns error|failed to lookup address|--offline was specified|offline mode \(|disabled by GOPROXY=off|toolchain not available/i;
const PATH = /(?<=['"`‘])\/[^'"`’]+(?=['"`’])|(?<![\w.:/>-])\/[^\s'"`:,;()]+/g;

async function answersOnLoopback(port: number): Promise<boolean> {
  for (const hostname of ["127.0.0.1", "::1"]) {
    const connection = await Deno.connect({ hostname, port, signal: AbortSignal.timeout(CONNECT_TIMEOUT_MS) })
      .catch(() => null);
    connection?.close();
    if (connection) return true;
  }
  return false;
}

const portsIn = (text: string, ...patterns: RegExp[]): number[] =>
  patterns.flatMap((pattern) => [...text.matchAll(pattern)].map((match) => Number(match[1])));

async function refusedPort(
  job: Job,
  errors: string[],
  { output, tests, targets }: Evidence,
): Promise<Blame | undefined> {
  const refusals = errors.filter((line) => REFUSED.test(line));
  if (refusals.length === 0) return undefined;
  const stated = portsIn(refusals.join("\n"), LOOPBACK_PORT);
  // Python, and fetch under Node's test runner, do not say which port refused them.
  const grants = grantsFor(job);
  const variables = grants.env.map((name) => `${name}=${job.env[name]}`);
  const sources = [output, tests, targets, ...variables].join("\n");
  const suspects = new Set(stated.length > 0 ? stated : portsIn(sources, LOOPBACK_PORT, NAMED_PORT));
  const ports: number[] = [];
  const closed = [...suspects].filter((port) => port > 0 && port < 65536 && !grants.ports.includes(port));
  for (const port of closed.slice(0, MAX_PROBES)) if (await answersOnLoopback(port)) ports.push(port);
  if (ports.length === 0) return undefined;
  return {
    // The server that refused may be the very thing to be written, on a port that happens to be in use here.
    plain: !SERVES.test(targets) && (stated.length > 0 || suspects.size === 1),
    cause: `The sandbox kept the tests from port ${ports.join(" and ")}, which answers on this machine`,
    fix: allow("port", ports),
  };
}

function removedVariable(
  job: Job,
  errors: string[],
  { output, tests, targets }: Evidence,
): Blame | undefined {
  const removed = removedVariables(job).filter((name) =>
    /^[A-Za-z]\w{2,}$/.test(name) && !/^(?:OLD)?PWD$|^SHLVL$/.test(name)
  );
  const read = removed.filter((name) => [output, tests, targets].some((code) => readsVariable(code, name)));
  const missed = removed.filter((name) =>
    errors.some((line) => {
      if (!UNSET.test(line) || !mentions(line, name)) return false;
      return /KeyError/.test(line)
        ? /environ|<frozen os>|os\.py/.test(output)
        : read.includes(name) || /\benv|variable|parameter/i.test(line);
    })
  );
  const names = missed.length > 0 ? missed : read.slice(0, 3);
  if (names.length === 0) return undefined;
  // A test that clears the variable on purpose fails the same way outside.
  const cleared =
    /delenv|environ\.pop|del os\.environ|clear=True|delete process\.env|Unsetenv|remove_var|env\.delete/.test(
      tests,
    );
  const verb = missed.length > 0 ? "need" : "read";
  return {
    plain: missed.length > 0 && !cleared,
    about: missed,
    cause: `The tests ${verb} ${names.join(" and ")}, which lex keeps from them`,
    fix: allow("env", names),
  };
}

function pathsOutside(root: string, errors: string[], sign: RegExp): string[] {
  const paths = errors.filter((line) => sign.test(line)).flatMap((line) =>
    line.replace(/^\/\S+: (?=.*\/)/, "").match(PATH) ?? []
  );
  const isOutside = (path: string): boolean => !contains(root, path) && !/^\/(?:dev|proc|sys)\//.test(path);
  return [...new Set(paths)].filter(isOutside).slice(0, MAX_PROBES);
}

async function nearestExisting(path: string): Promise<string> {
  return path === dirname(path) || await Deno.stat(path).catch(() => null)
    ? path
    : await nearestExisting(dirname(path));
}

async function readOnlyPath(job: Job, candidate: Candidate, errors: string[]): Promise<Blame | undefined> {
  const sign = candidate.sandbox === "sandbox-exec"
    ? /Operation not permitted|EPERM/i
    : candidate.sandbox === "landlock"
    ? /Permission denied|EACCES/i
    : /Read-only file system|EROFS/i;
  const [path] = pathsOutside(job.root, errors, sign);
  if (path === undefined) return undefined;
  const existing = await nearestExisting(path);
  // Nobody means to write to the top of the disk: that is a wrong path in the code.
  if (existing === dirname(existing)) return undefined;
  return {
    // Apple's tools complain of their caches there, and go on.
    plain: !/^(?:\/private)?\/var\/folders\/[^/]+\/[^/]+\/(?:C\/|T\/xcrun_db)/.test(path),
    cause: `The sandbox kept the tests from writing to ${path}`,
    fix: allow("write", [existing]),
  };
}

async function hiddenPath(job: Job, candidate: Candidate, errors: string[]): Promise<Blame | undefined> {
  const sign =
    /No such file|ENOENT|not found|can't open|cannot open|Cannot find module|Permission denied|EACCES|not permitted/i;
  for (const path of pathsOutside(job.root, errors, sign)) {
    if (!await Deno.stat(path).catch(() => null)) continue;
    // Landlock hides what a file holds, and not that it is there.
    const isShown = `${candidate.sandbox === "landlock" ? ": <" : "test -e"} ${shellQuote(path)}`;
    if ((await candidate.run(isShown, { signal: job.signal, timeoutMs: OPEN_TIMEOUT_MS })).code === 0) {
      continue;
    }
    // A loose file in /tmp may be left from an earlier run of the very code that should write it.
    const plain = dirname(path) !== "/tmp";
    return { plain, cause: `The sandbox hides ${path} from the tests`, fix: allow("read", [path]) };
  }
}

function download(errors: string[], { output }: Evidence): Blame | undefined {
  if (!errors.some((line) => NO_NETWORK.test(line))) return undefined;
  return anyRunner("downloading", output)
    ? {
      plain: true,
      cause: "The command tries to download something, and the sandbox has no network",
      fix:
        "Run it once yourself, so that its dependencies are installed; `lex allow --port N` can open a proxy on this machine.",
    }
    : {
      plain: false,
      cause: "The tests try to reach the network, and the sandbox has none",
      fix: "Leave those tests out of the command, or use --no-sandbox.",
    };
}

function landlockLack(errors: string[], { output }: Evidence): Blame | undefined {
  const denied = errors.some((line) => /Permission denied|EACCES/i.test(line));
  if (denied && /SemLock|shm_open|\/dev\/shm/.test(output)) {
    const cause = "The tests need /dev/shm, which Landlock can only share with your other programs";
    return { plain: true, cause, fix: allow("write", ["/dev/shm"]) };
  }
  const isLacking =
    errors.some((line) => /EAFNOSUPPORT|not supported by protocol|out of pty devices/i.test(line)) ||
    (denied &&
      /_socket\.socket\.__init__|socket: permission denied|(?:bind|listen) EACCES|openpty/.test(output));
  if (!isLacking) return undefined;
  return {
    plain: false,
    cause: "The tests use a kind of socket or terminal that the fallback sandbox, Landlock, does not offer",
    fix: "`lex doctor` says what it lacks, and how to get bubblewrap.",
  };
}

/** The ways in which the sandbox may be behind a failure, each checked against this machine where it can be. */
export async function blameSandbox(job: Job, candidate: Candidate, evidence: Evidence): Promise<Blame[]> {
  const errors = evidence.output.split("\n").filter((line) => !QUOTING.test(line));
  const isLandlock = candidate.sandbox === "landlock";
  const hidden = candidate.sandbox === "none" ? undefined : await hiddenPath(job, candidate, errors);
  const confined = candidate.sandbox === "none" ? [] : [
    await refusedPort(job, errors, evidence),
    // Landlock refuses reading and writing in the same words.
    isLandlock && hidden ? undefined : await readOnlyPath(job, candidate, errors),
    hidden,
    isLandlock ? landlockLack(errors, evidence) : undefined,
    download(errors, evidence),
  ];
  return [removedVariable(job, errors, evidence), maskedFile(job, errors, evidence), ...confined].filter((
    blame,
  ) => blame !== undefined);
}
