import { handOver, isLexerCall, isReadingFile } from "./cli/lexer.ts";
import { exemptLoopbackFromProxy } from "./core/config/address.ts";
import { userEnvironment } from "./core/platform.ts";

const [first, ...rest] = Deno.args;
const env = userEnvironment();
exemptLoopbackFromProxy();

// lex starts itself again under hidden names: inside the sandbox, for `exec --detach`, and for `bench`.
if (first === "__supervise") {
  Deno.exit(await (await import("./candidate/session/supervisor.ts")).supervise(rest));
} else if (first === "__warden") {
  Deno.exit((await import("./candidate/sandbox/landlock/warden.ts")).runWarden(rest));
} else if (first === "__enter") {
  Deno.exit((await import("./candidate/sandbox/landlock/enter.ts")).enterJail(rest));
} else if (first === "__detached") {
  const [{ runDetached }, { interruption }] = [
    await import("./tasks/exec/detach.ts"),
    await import("./cli/interruption.ts"),
  ];
  await runDetached(rest[0]!, env, interruption());
  Deno.exit(0);
} else if (first === "__hidden") {
  await (await import("./core/process.ts")).runInHiddenConsole(rest);
  Deno.exit(0);
} else if (first === "__try_answer") {
  Deno.exit(await (await import("./setup/bench/try_answer.ts")).tryAnswer(Deno.stdin.readable) ? 0 : 1);
}

// Two callers are not people: a shell that completes a word, and a build that wants the lexer generator.
if (first === "__complete") {
  Deno.exit(await (await import("./cli/complete.ts")).printCompletions(rest));
} else if (isLexerCall(Deno.args, isReadingFile)) {
  Deno.exit(await handOver(Deno.args, env));
}
Deno.exit(await (await import("./cli/run_cli.ts")).runCli(Deno.args, env));
