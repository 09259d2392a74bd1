import { type Asker, unattended } from "../setup/asker.ts";
import type { Context } from "./context.ts";

export async function askerFor(context: Context, yes = false): Promise<Asker> {
  if (yes || !context.interactive) return unattended(yes);
  return (await import("./prompts.ts")).terminalAsker(context.signal);
}
