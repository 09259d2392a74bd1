import { COMMAND_KEYS } from "./keys.ts";

/** A short-form packet with these keys and this goal, which `parsePacket` reads back the same. */
export function packetText(keys: Record<string, string | string[] | undefined>, goal: string): string {
  const lines = Object.entries(keys).flatMap(([key, value = []]) => {
    const isCommand = COMMAND_KEYS.includes(key);
    const plain = isCommand ? /^[\w.][^#\n]*$/ : /^\w[\w./#-]*$/;
    const entries = [value].flat().map((entry) => plain.test(entry) ? entry : JSON.stringify(entry));
    if (entries.length === 0) return [];
    if (!isCommand && typeof value === "string") return [`${key}: ${entries[0]}`];
    if (!isCommand) return [`${key}: [${entries.join(", ")}]`];
    return entries.length === 1
      ? [`${key}: ${entries[0]}`]
      : [`${key}:`, ...entries.map((entry) => `  - ${entry}`)];
  });
  return ["---", ...lines, "---", goal, ""].join("\n");
}
