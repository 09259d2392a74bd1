#!/usr/bin/env node
// The npm package's entry: starts the app beside it on the official `deno` package.
const { spawn } = require("node:child_process");
const { constants } = require("node:os");
const { join } = require("node:path");
const process = require("node:process");
const { isatty } = require("node:tty");

// Not that package's own launcher, which passes no signal on and would leave lex running.
const deno = require("deno/install_api.cjs").runInstall();
const app = ["--config", join(__dirname, "deno.json"), join(__dirname, "src", "main.js")];
const args = ["run", "--quiet", "--allow-all", ...app, ...process.argv.slice(2)];
const env = { ...process.env, DENO_NO_UPDATE_CHECK: "1" };

if (process.execve && process.platform !== "win32") process.execve(deno, [deno, ...args], env);

const child = spawn(deno, args, { stdio: "inherit", env });
for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) {
  // A terminal sends Ctrl-C to both processes, and lex takes a second one as "do not wait".
  const arrivesAnyway = signal === "SIGINT" && [0, 1, 2].some((descriptor) => isatty(descriptor));
  process.on(signal, () => arrivesAnyway || child.kill(signal));
}
child.on("exit", (code, signal) => process.exit(code ?? 128 + constants.signals[signal]));
