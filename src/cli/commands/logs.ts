import { Option } from "@commander-js/extra-typings";
import { type LogEntry, logPath, LogReader } from "../../agent/log.ts";
import { lexFolders } from "../../core/config/folders.ts";
import { clip, printable, printableJson } from "../../core/text.ts";
import type { DefineCommand } from "../context.ts";
import { wholeNumber } from "../flags.ts";
import { write } from "../output.ts";

const DEFAULT_LINES = 50;
const MAX_VALUE_CHARS = 120;

function entryText({ version: _version, root: _root, at, source, type, ...fields }: LogEntry): string {
  const pairs = Object.entries(fields).filter(([name, value]) => value !== "" && name !== "id")
    .map(([name, value]) => `${name}=${clip(JSON.stringify(value), MAX_VALUE_CHARS)}`);
  return [`${at.slice(0, 19)}Z`, source, type, ...pairs].join(" ");
}

const define: DefineCommand = (command, context) =>
  command
    .addOption(new Option("-f, --follow", "go on printing new entries, until Ctrl-C").conflicts("json"))
    .option("-n, --lines <n>", "how many of the latest entries", wholeNumber(0, 1_000_000), DEFAULT_LINES)
    .addOption(new Option("--events", "print one JSON entry a line").conflicts("json"))
    .action(async ({ follow, lines, events }) => {
      const path = logPath(lexFolders(context.env));
      const reader = new LogReader(path);
      const all = await reader.readOn();
      const entries = all.slice(Math.max(0, all.length - lines));
      const lineOf = (entry: LogEntry): string => events ? printableJson(entry) : entryText(entry);
      const empty = all.length === 0 && !events && !follow
        ? "Nothing is logged yet: `lex agent` and `lex chat` write here."
        : "";
      context.finish({ json: { path, entries }, text: entries.map(lineOf).join("\n") || empty });
      if (!follow) return;
      for await (const entry of reader.follow(context.signal)) {
        write(Deno.stdout, `${printable(lineOf(entry))}\n`);
      }
    });

export default define;
