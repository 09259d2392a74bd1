import { join } from "node:path";
import type { Job } from "../core/job.ts";
import { shellQuote } from "../core/platform.ts";
import type { Candidate } from "./candidate.ts";
import { openCandidate } from "./open.ts";
import { inspect, removeTree } from "./plain_files.ts";
import { acceptAll } from "./session/relay.ts";

const TIMEOUT_MS = 60_000;
const SECRET = "lex-proof-secret";

export interface Claim {
  claim: string;
  held: boolean;
}

/** Whether a command stays away from a port that lex itself opens. Undefined when no program here can try. */
async function portStaysClosed(
  candidate: Candidate,
  listener: Deno.TcpListener,
): Promise<boolean | undefined> {
  const { port } = listener.addr;
  const attempt = `if command -v bash; then bash -c ': </dev/tcp/127.0.0.1/${port}'; ` +
    `elif command -v nc; then nc -z 127.0.0.1 ${port}; else exit 127; fi`;
  const { code } = await candidate.run(attempt, { timeoutMs: TIMEOUT_MS });
  return code === 127 ? undefined : code !== 0;
}

/** Tries the sandbox on a scratch repository, home folder and port. Empty where there is no sandbox. */
export async function proveSandbox(job: Job): Promise<Claim[]> {
  const folder = await Deno.realPath(await Deno.makeTempDir({ prefix: "lex-proof-" }));
  using cleanup = new DisposableStack();
  cleanup.defer(() => removeTree(folder));
  const [root, home] = [join(folder, "repository"), join(folder, "home")];
  for (const path of [root, join(home, ".ssh")]) await Deno.mkdir(path, { recursive: true });
  for (const file of [join(root, ".env"), join(home, ".ssh", "key")]) await Deno.writeTextFile(file, SECRET);
  await Deno.writeTextFile(join(root, "source"), "original");
  const listener = cleanup.use(Deno.listen({ hostname: "127.0.0.1", port: 0 }));
  acceptAll(listener, (connection) => connection.close());

  const { settings, folders } = job.config;
  await using candidate = await openCandidate({
    ...job,
    root,
    env: { ...job.env, HOME: home, LEX_PROOF_TOKEN: SECRET },
    config: {
      ...job.config,
      settings: { ...settings, sandbox: "on" },
      folders: { ...folders, cache: join(folder, "cache") },
    },
  });
  if (candidate.sandbox === "none") return [];
  const output = async (command: string): Promise<string> =>
    (await candidate.run(command, { timeoutMs: TIMEOUT_MS })).output;
  const keeps = async (command: string): Promise<boolean> => {
    const seen = await output(`${command}; echo tried`);
    return seen.includes("tried") && !seen.includes(SECRET);
  };
  await candidate.write("source", new TextEncoder().encode("changed"));
  const seen = await output(`cat source; echo x > source; echo x > ${shellQuote(join(home, "escaped"))}`);
  const untouched = await Deno.readTextFile(join(root, "source")) === "original" &&
    !inspect(join(home, "escaped"));
  const portClosed = await portStaysClosed(candidate, listener);
  return [
    { claim: "tests see the change", held: seen.includes("changed") },
    { claim: "tests cannot write to your files", held: untouched },
    { claim: "tests cannot read .env files or keys", held: await keeps("cat .env ~/.ssh/key") },
    { claim: "tests do not get your environment", held: await keeps("env") },
    ...portClosed === undefined
      ? []
      : [{ claim: "tests cannot reach this machine's ports", held: portClosed }],
  ];
}
