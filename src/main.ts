import { exemptLoopbackFromProxy } from "./core/config/address.ts";
import { runCli } from "./cli/run_cli.ts";

const env = Deno.env.toObject();
exemptLoopbackFromProxy();
Deno.exit(await runCli(Deno.args, env));
