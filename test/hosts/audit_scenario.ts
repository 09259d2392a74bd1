// Has one real agent answer as the auditor, and prints what was seen as JSON. The test starts it in a network
// namespace that has nothing but loopback.

import { join } from "node:path";
import { askAuditor } from "../../src/run/audit/ask_auditor.ts";
import { installHosts } from "../../src/setup/hosts/install.ts";
import { Project } from "../support/project.ts";
import { CloudMock } from "./cloud_mock.ts";
import { binOf, type HostProgram, type ProgramId, PROGRAMS } from "./programs.ts";

const [id, lexIs] = Deno.args as [ProgramId, "installed" | "absent"];
const program: HostProgram = PROGRAMS[id];

await using project = await Project.create();
await using cloud = new CloudMock({ next: () => undefined });
const { env: pointers, files = {} } = program.offline(cloud.url, project.root);
for (const [name, text] of Object.entries(files)) await project.write({ [join("../home", name)]: text });
const job = await project.job({ auditor_model: id === "opencode" ? "mock/mock" : undefined });
if (lexIs === "installed") await installHosts(job, { hosts: [id], scope: "user" });

const bin = join(project.folder, "bin");
await Deno.mkdir(bin);
await Deno.symlink(binOf(id), join(bin, id));
// A user has not told Gemini to trust the folder that the audit runs in.
const env = {
  HOME: project.home,
  PATH: `${bin}:${project.env.PATH}`,
  ...pointers,
  GEMINI_CLI_TRUST_WORKSPACE: undefined,
};
const said = await askAuditor({ ...job, env }, id, "Judge this very change.");
await new Response(JSON.stringify({ ...said, requests: cloud.bodies })).body!.pipeTo(Deno.stdout.writable);
