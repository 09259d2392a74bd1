import assert from "node:assert/strict";
import { fileURLToPath } from "node:url";
import { runProcess } from "../../src/core/process.ts";
import { needs, skipUnless } from "../support/needs.ts";
import { obtain, type ProgramId, PROGRAMS } from "./programs.ts";

const OFFLINE = ["bwrap", "--dev-bind", "/", "/", "--unshare-net", "--die-with-parent"];
const SCENARIO = fileURLToPath(new URL("audit_scenario.ts", import.meta.url));
const WRITING_TOOL =
  /"name":"(\w*lex[_-]\w+|mcp__lex|bash|write|edit|create|replace|write_file|run_shell_command)"/i;
const machine = await needs("bwrap", "npm", "node");

for (const id of Object.keys(PROGRAMS) as ProgramId[]) {
  const available = skipUnless(!machine.ignore && await obtain(id));
  // Codex is told to switch lex's server off, which must work whether or not it has one.
  for (const lexIs of id === "codex" ? ["installed", "absent"] : ["installed"]) {
    Deno.test(
      `${id} ${PROGRAMS[id].version} audits with no way to write, with lex ${lexIs}`,
      available,
      async () => {
        const argv = [...OFFLINE, Deno.execPath(), "run", "--quiet", "--allow-all", SCENARIO, id, lexIs];
        const { code, stdout, stderr } = await runProcess(argv, {
          env: Deno.env.toObject(),
          timeoutMs: 600_000,
        });
        assert.equal(code, 0, stderr);
        const { answer, requests } = JSON.parse(stdout);
        assert.equal(answer.trim(), "done");
        assert.match(requests.at(-1), /Judge this very change/);
        assert.equal(WRITING_TOOL.exec(requests.at(-1))?.[1], undefined);
        if (id === "codex") assert.match(requests.at(-1), /`sandbox_mode` is `read-only`/);
      },
    );
  }
}
