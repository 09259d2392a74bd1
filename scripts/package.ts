import { join } from "node:path";
import { parseArgs } from "node:util";
import { buildApp } from "./release/app.ts";
import { packRelease } from "./release/pack.ts";
import { releaseIn, ROOT, runScript, say, scratchFolder } from "./release/project.ts";
import { TARGETS } from "./release/targets.ts";

await runScript("deno task package", async () => {
  parseArgs({ options: {} });
  await using app = await scratchFolder();
  await buildApp(app.path);
  const release = releaseIn(Deno.env.toObject());
  const names = await packRelease(release, app.path, join(ROOT, "dist"));
  for (const name of names) say(join("dist", "release", name));

  const absent = TARGETS.filter(({ archive }) => !names.includes(archive)).map(({ triple }) => triple);
  if (absent.length > 0) say(`\nLeft out, for want of \`deno task compile\`: ${absent.join(", ")}`);
  if (!release.repository) {
    say(
      "\nGITHUB_SERVER_URL and GITHUB_REPOSITORY are not set, so the installers need a mirror, and there is no " +
        "formula or Scoop manifest.",
    );
  }
});
