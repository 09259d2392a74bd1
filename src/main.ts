import { exemptLoopbackFromProxy } from "./core/config/address.ts";

const [first, ...rest] = Deno.args;
const env = Deno.env.toObject();
exemptLoopbackFromProxy();

// lex starts itself again under two hidden names: inside the sandbox, and for `exec --detach`.
if (first === "__supervise") {
  Deno.exit(await (await import("./candidate/session/supervisor.ts")).supervise(rest));
} else if (first === "__detached") {
  const [{ runDetached }, { interruption }] = [
    await import("./pipeline/detach.ts"),
    await import("./cli/interruption.ts"),
  ];
  await runDetached(rest[0]!, env, interruption());
  Deno.exit(0);
}
Deno.exit(await (await import("./cli/run_cli.ts")).runCli(Deno.args, env));
