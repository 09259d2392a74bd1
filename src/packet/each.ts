import { posix } from "node:path";
import type { Os } from "../core/platform.ts";
import { fillCommand } from "./fill_command.ts";
import type { Packet, Target } from "./packet.ts";

const PLACEHOLDER = /\{(file|stem)\}/g;

/**
 * The packet for one match of `each`. `{file}` is its path: from the root, or in a command from `cwd`.
 * `{stem}` is its name without folder or extension.
 */
export function packetFor(packet: Packet, file: string, os: Os = Deno.build.os): Packet {
  const value = (path: string) => (name: string): string => name === "file" ? path : posix.parse(file).name;
  const inText = (text: string): string => text.replace(PLACEHOLDER, (_, name: string) => value(file)(name));
  const inTarget = (target: Target): Target => ({
    ...target,
    path: inText(target.path),
    symbol: target.symbol && inText(target.symbol),
  });
  const cwd = inText(packet.checks.cwd);
  const fromCwd = posix.relative(`/${cwd}`, `/${file}`).replace(/^-/, "./-");
  const inCommand = (command: string): string => fillCommand(command, PLACEHOLDER, value(fromCwd), os);
  const { test, holdout, format } = packet.checks;
  return {
    ...packet,
    each: undefined,
    goal: inText(packet.goal),
    files: packet.files.map(inTarget),
    read: packet.read.map(inTarget),
    ...packet.remove && { remove: packet.remove.map(inTarget) },
    ...packet.rewrite && { rewrite: packet.rewrite.map(inText) },
    testAfter: packet.testAfter.map(inCommand),
    checks: {
      ...packet.checks,
      cwd,
      test: test.map(inCommand),
      holdout: holdout.map(inCommand),
      format: format.map(inCommand),
    },
  };
}
