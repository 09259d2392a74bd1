import { posix, win32 } from "node:path";
import { type Os, shellQuote } from "../../src/core/platform.ts";
import { PROGRAM } from "./project.ts";

export const denoName = (os: Os): string => os === "windows" ? "deno.exe" : "deno";

/** The script that starts an app which has a copy of Deno in it, and which lies in the script's own folder. */
export function launcher(app: string, os: Os): { name: string; text: string } {
  // cmd reads a script in the console's code page, so a path in it could be garbled; %~dp0 cannot.
  const inApp = (path: string): string =>
    os === "windows"
      ? `"%~dp0${win32.join(win32.basename(app), path)}"`
      : shellQuote(posix.join(app, path), os);
  const command = `${inApp(denoName(os))} run --quiet --allow-all --config ${inApp("deno.json")} ${
    inApp("src/main.js")
  }`;
  return os === "windows"
    ? { name: `${PROGRAM}.cmd`, text: `@setlocal\r\n@set DENO_NO_UPDATE_CHECK=1\r\n@${command} %*\r\n` }
    : { name: PROGRAM, text: `#!/bin/sh\nexport DENO_NO_UPDATE_CHECK=1\nexec ${command} "$@"\n` };
}
