import { diagnose } from "../../setup/doctor/diagnose.ts";
import { failure } from "../../setup/finding.ts";
import type { DefineCommand } from "../context.ts";
import { presentFindings } from "../findings.ts";
import { rootOption } from "../flags.ts";

const define: DefineCommand = (command, context) =>
  command
    .option("--smoke", "also run one real packet")
    .option("--no-toolchains", "do not run a tiny test with each of Python, Node, Go, Cargo and Java")
    .addOption(rootOption())
    .action(async ({ root, smoke, toolchains }) => {
      const checks = await context.job(root).then(
        (job) => diagnose(job, { smoke, toolchains }),
        (error) => [failure("configuration", error)],
      );
      context.finish(presentFindings(checks, { checks }));
    });

export default define;
