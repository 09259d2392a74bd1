import { invalid } from "../../core/errors.ts";
import { plural } from "../../core/text.ts";
import { type Command, list } from "./command.ts";

export const REPORT_COMMANDS: Command[] = [{
  name: "stats",
  summary: "Show this chat's turns, tokens and time",
  anytime: true,
  run({ session: { front, saved, state } }) {
    const { turns, steps, toolCalls, tokens, modelSeconds } = state.counters;
    const rows = [
      ["Mode", state.mode],
      ["Model", state.pinnedModel ?? `${state.model ?? "none yet"} (auto)`],
      ["Profile", state.profile ?? "none"],
      ["Skills", state.skills.join(", ") || "none"],
      ["Tests", state.test?.join(" && ") || "none"],
      ["Work", [plural(turns, "turn"), plural(steps, "step"), plural(toolCalls, "tool call")].join(", ")],
      ["Tokens", `${tokens.prompt} read, ${tokens.output} written`],
      ["Model time", `${modelSeconds.toFixed(1)}s`],
      ["Context", state.context.of > 0 ? `${state.context.tokens} of ${state.context.of} tokens` : "unused"],
    ];
    front.show({ type: "listing", title: `Chat ${saved.id}`, rows });
  },
}, {
  name: "servers",
  usage: "[retry]",
  summary: "Show the MCP servers, or retry failed ones",
  anytime: true,
  arguments: () => [{ value: "retry", label: "retry" }],
  run(call) {
    const { mcp } = call.session.conversation;
    if (call.argument === "retry") mcp.retry();
    else if (call.argument) throw invalid(`/servers cannot "${call.argument}"`, "Use /servers [retry].");
    const servers = mcp.states
      .map((
        { name, state, tools, problem },
      ) => [name, `${state}: ${problem ?? plural(tools.length, "tool")}`]);
    list(call, "MCP servers", servers, "No MCP server is configured. Add one to ~/.agents/mcp.json.");
  },
}];
