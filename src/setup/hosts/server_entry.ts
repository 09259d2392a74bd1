import { isRecord } from "../../core/json.ts";
import { CALL_SECONDS_FLAG } from "./hosts.ts";
import { FOLDER_VARIABLES } from "./launch.ts";

/** Lex's keys over the user's: what they added to the entry stays. */
function merged(theirs: unknown, ours: unknown): unknown {
  if (!isRecord(theirs) || !isRecord(ours)) return ours;
  const keys = Object.entries(ours).map(([key, value]) => [
    key,
    key === "env_vars" ? [...new Set([theirs[key] ?? [], value].flat())] : merged(theirs[key], value),
  ]);
  return { ...theirs, ...Object.fromEntries(keys) };
}

/** The command line of a server entry, in either of the two spellings that hosts use. */
export const argvOf = (server: unknown): unknown[] =>
  isRecord(server) ? [server.command, server.args ?? []].flat() : [];

/** A limit on calls that the user has set stays, in lex's arguments and in the host's own key. */
function withTheirLimit(theirs: unknown, ours: unknown): unknown {
  const at = argvOf(theirs).indexOf(CALL_SECONDS_FLAG);
  if (at < 0 || !isRecord(theirs) || !isRecord(ours)) return ours;
  const key = Array.isArray(ours.args) ? "args" : "command";
  const words = [ours[key]].flat();
  const own = words.indexOf(CALL_SECONDS_FLAG);
  if (own >= 0 && words[own + 1] === argvOf(theirs)[at + 1]) return ours;
  const limits = ["timeout", "tool_timeout_sec"].filter((name) => name in theirs).map((
    name,
  ) => [name, theirs[name]]);
  const argv = [...own < 0 ? words : words.toSpliced(own, 2), ...argvOf(theirs).slice(at, at + 2)];
  return { ...ours, [key]: argv, ...Object.fromEntries(limits) };
}

/** The folders that an earlier setup named are not this one's. */
function withoutFolders(theirs: unknown): unknown {
  if (!isRecord(theirs)) return theirs;
  return Object.fromEntries(
    Object.entries(theirs).map(([key, value]) => [
      key,
      /^env(ironment)?$/.test(key) && isRecord(value)
        ? Object.fromEntries(Object.entries(value).filter(([name]) => !FOLDER_VARIABLES.includes(name)))
        : value,
    ]),
  );
}

/** lex's entry in a host's table of servers, with what the user has made of the one that is there. */
export const overTheirs = (theirs: unknown, ours: unknown): unknown =>
  merged(withoutFolders(theirs), withTheirLimit(theirs, ours));
