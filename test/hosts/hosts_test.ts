import assert from "node:assert/strict";
import { fileURLToPath } from "node:url";
import { runProcess } from "../../src/core/process.ts";
import { TOOLS } from "../../src/mcp/tools/list.ts";
import { AUDITOR_NAME, HOSTS, SKILL_NAME } from "../../src/setup/hosts/hosts.ts";
import { needs, skipUnless } from "../support/needs.ts";
import { obtain, type ProgramId, PROGRAMS } from "./programs.ts";
import type { Seen } from "./scenario.ts";

const OFFLINE = ["bwrap", "--dev-bind", "/", "/", "--unshare-net", "--die-with-parent"];
const SCENARIO = fileURLToPath(new URL("scenario.ts", import.meta.url));
const machine = await needs("bwrap", "npm", "node", "git", "python3");

for (const id of Object.keys(PROGRAMS) as ProgramId[]) {
  const available = skipUnless(!machine.ignore && await obtain(id));
  for (const scope of ["user", "project", ...id === "claude" ? ["plugin"] : []]) {
    const name = `${HOSTS[id].name} ${PROGRAMS[id].version}, ${scope} scope`;
    Deno.test(`${name}: finds the skill, lists the tools, and delegates a change`, available, async () => {
      const argv = [...OFFLINE, Deno.execPath(), "run", "--quiet", "--allow-all", SCENARIO, id, scope];
      const { code, stdout, stderr } = await runProcess(argv, {
        env: Deno.env.toObject(),
        timeoutMs: 600_000,
      });
      assert.equal(code, 0, stderr);
      const seen: Seen = JSON.parse(stdout);
      assert.equal(seen.code, 0, seen.output);

      // The server's instructions name the skill too, so look for what only its own file gives.
      const sign = id === "codex" ? `${SKILL_NAME}/SKILL.md` : "Hand coding work to a model";
      assert.ok(seen.offer.includes(sign), "the model is not told of the skill");
      for (const { name, description, alwaysLoaded } of TOOLS) {
        const listed = id === "claude" && !alwaysLoaded ? `_lex__${name}` : description;
        assert.ok(seen.offer.includes(listed), `the model is not offered ${name}`);
      }
      if (HOSTS[id].auditor) {
        assert.ok(seen.offer.includes(AUDITOR_NAME), "the model is not offered the auditor");
      }
      assert.ok(seen.last.includes("verified, applied: run "), `the model got no receipt:\n${seen.output}`);
      assert.equal(seen.calc, "def double(n):\n    return n * 2\n");
    });
  }
}
