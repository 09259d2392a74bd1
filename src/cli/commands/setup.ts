import { Option } from "@commander-js/extra-typings";
import { trustSystemAuthorities } from "../../setup/download.ts";
import { HOST_IDS } from "../../setup/hosts/hosts.ts";
import { parseHosts } from "../../setup/hosts/install.ts";
import { runSetup } from "../../setup/run_setup.ts";
import { askerFor } from "../asker_for.ts";
import type { DefineCommand } from "../context.ts";
import { presentFindings } from "../findings.ts";
import { rootOption } from "../flags.ts";

const define: DefineCommand = (command, context) =>
  command
    .option("-y, --yes", "agree to every step that needs no root")
    .option("--allow-root", "also run the commands that give Linux its sandbox, as root")
    .option("--dry-run", "show the plan, and change nothing")
    .option("--model <tag>", "this model, or hf:OWNER/NAME, in place of the recommended one")
    .option("--agents <list>", `all, none, or some of ${HOST_IDS.join(",")} (default: those found)`)
    .option("--project", "install for the agents in this repository, not in your home folder")
    .option("--ollama-url <url>", "where Ollama is, or is to listen")
    .option("--skip-ollama", "neither install nor start Ollama")
    .option("--skip-pull", "download no model")
    .option("--skip-verify", "neither measure the model nor run a packet")
    .addOption(
      new Option("--without-sandbox <choice>", "what runs do where no sandbox works").choices(
        ["review", "unconfined"] as const,
      ),
    )
    .addOption(rootOption())
    .action(async (flags) => {
      trustSystemAuthorities();
      const agents = flags.agents === undefined ? undefined : parseHosts(flags.agents);
      const job = await context.job(flags.root, { ollama_url: flags.ollamaUrl });
      const asker = await askerFor(context, flags.yes);
      if (flags.allowRoot) asker.agreeToRoot = () => Promise.resolve(true);
      const report = await runSetup(job, { ...flags, agents, asker, onTerminal: context.interactive });
      if (!flags.dryRun) context.emit({ type: "setup_step", message: "" });
      const lastLine = flags.dryRun ? "Nothing was changed." : report.model &&
        "lex is ready. Ask your agent to delegate a task, or try `lex fix -- COMMAND` on a command that fails.";
      context.finish(presentFindings(report.steps, { dryRun: flags.dryRun ?? false, ...report }, lastLine));
    });

export default define;
