import { join } from "node:path";
import { shellQuote } from "../../src/core/platform.ts";
import { runProcess } from "../../src/core/process.ts";
import { eventually } from "./needs.ts";
import { LEX_ARGV, type Project } from "./project.ts";

/** A shell in a real terminal, on a tmux server of its own. */
export class Tmux implements AsyncDisposable {
  private constructor(private readonly project: Project, private readonly socket: string) {}

  static async open(project: Project, columns: number, rows: number): Promise<Tmux> {
    const terminal = new Tmux(project, join(project.folder, `tmux-${crypto.randomUUID().slice(0, 4)}`));
    await Deno.writeTextFile(
      `${terminal.socket}.conf`,
      "set -g status off\nset -s set-clipboard on\nset -s escape-time 0\n",
    );
    await terminal.tmux(
      "new-session",
      "-d",
      "-x",
      `${columns}`,
      "-y",
      `${rows}`,
      "env",
      "PS1=shell> ",
      "/bin/sh",
    );
    await terminal.sees("shell>");
    return terminal;
  }

  async tmux(...args: string[]): Promise<string> {
    const { project: { root: cwd, env }, socket } = this;
    const result = await runProcess(["tmux", "-u", "-S", socket, "-f", `${socket}.conf`, ...args], {
      cwd,
      env,
    });
    if (result.code !== 0) throw new Error(`tmux ${args.join(" ")}: ${result.output}`);
    return result.stdout;
  }

  /** Starts lex from the shell, and returns its process id once it has drawn its status line. */
  async lex(...args: string[]): Promise<number> {
    // Without --quiet, as people start it: Deno then writes to the terminal too.
    const script = `${this.socket}.sh`;
    const command = [...LEX_ARGV.filter((word) => word !== "--quiet"), ...args].map((word) =>
      shellQuote(word)
    ).join(" ");
    await Deno.writeTextFile(script, `printf '\\033[H\\033[2J'; echo $$ > "$0.pid"; exec ${command}\n`);
    await this.enter(`sh ${shellQuote(script)}`);
    const screen = await this.sees(/^(ask|plan|build) · |^lex: /m);
    if (/^lex: /m.test(screen)) throw new Error(screen);
    return Number(await Deno.readTextFile(`${script}.pid`));
  }

  screen(...flags: string[]): Promise<string> {
    return this.tmux("capture-pane", "-p", ...flags);
  }

  /** Waits until the screen passes `test`, and returns it. */
  async until(test: (screen: string) => boolean, what = String(test)): Promise<string> {
    let screen = "";
    await eventually(async () => test(screen = await this.screen()), what).catch((error) => {
      throw new Error(`${error.message}. The screen:\n${screen}`);
    });
    return screen;
  }

  sees(wanted: string | RegExp): Promise<string> {
    return this.until(
      (screen) => typeof wanted === "string" ? screen.includes(wanted) : wanted.test(screen),
      `${wanted}`,
    );
  }

  loses(text: string): Promise<string> {
    return this.until((screen) => !screen.includes(text), `"${text}" to go`);
  }

  /** By tmux's names, such as Enter, Escape, BTab and C-p. */
  async press(...keys: string[]): Promise<void> {
    await this.tmux("send-keys", ...keys);
  }

  type(text: string): Promise<void> {
    return this.press("-l", "--", text);
  }

  async enter(text: string): Promise<void> {
    await this.type(text);
    await this.press("Enter");
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await this.tmux("kill-server");
    // lex saves as it goes, so the project's folder must outlast it.
    const pid = await Deno.readTextFile(`${this.socket}.sh.pid`).catch(() => "");
    if (pid) await eventually(() => this.hasEnded(Number(pid)), "lex to end with its terminal");
  }

  async hasEnded(pid: number): Promise<boolean> {
    const { stdout } = await runProcess(["ps", "-o", "stat=", "-p", `${pid}`], { env: this.project.env });
    return /^\s*(Z|$)/.test(stdout);
  }
}
