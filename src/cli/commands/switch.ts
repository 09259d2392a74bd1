import { trustSystemAuthorities } from "../../setup/download.ts";
import { switchModel } from "../../setup/models/switch_model.ts";
import type { DefineCommand } from "../context.ts";

const define: DefineCommand = (command, context) =>
  command
    .argument("<tag>", "any Ollama tag, or hf:OWNER/NAME[:QUANT] to import from Hugging Face")
    .option("--skip-verify", "save it without loading and measuring it")
    .action(async (tag, { skipVerify }) => {
      trustSystemAuthorities();
      const adopted = await switchModel(await context.job(), tag, { measure: !skipVerify });
      const speed = adopted.tokensPerSecond ? ` It writes ${adopted.tokensPerSecond} tokens/s here.` : "";
      context.finish({ json: adopted, text: `The model is now ${adopted.model}.${speed}` });
    });

export default define;
