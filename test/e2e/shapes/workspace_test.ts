import { join } from "node:path";
import { onHost, put } from "../../candidate/fixtures.ts";
import { needsOnPosix, skipUnless } from "../../support/needs.ts";
import { Project } from "../../support/project.ts";
import { installed, NPM_INSTALL, online } from "../../support/tools/install.ts";
import { holdsInEveryKind } from "./shape.ts";

const MANIFESTS = {
  "package.json": JSON.stringify({
    private: true,
    workspaces: ["packages/*"],
    scripts: { test: "vitest run" },
    devDependencies: { vitest: "3.2.4", vite: "6.3.5" },
  }),
  "packages/prices/package.json": JSON.stringify({
    name: "@shop/prices",
    version: "1.0.0",
    type: "module",
    exports: "./src/index.ts",
  }),
  "packages/cart/package.json": JSON.stringify({
    name: "@shop/cart",
    version: "1.0.0",
    type: "module",
    dependencies: { "@shop/prices": "*" },
  }),
};

const INSTALLED = (await needsOnPosix("npm")).ignore
  ? undefined
  : await installed("vitest 3.2.4 workspace", async (folder) => {
    for (const [path, text] of Object.entries(MANIFESTS)) await put(join(folder, path), text);
    await online(NPM_INSTALL, folder);
  });

const total = (operator: string) =>
  `export function total(price: number, tax: number): number {\n  return price ${operator} tax;\n}\n`;

Deno.test(
  "an npm workspace in TypeScript, changed in one package and tested in another",
  skipUnless(INSTALLED !== undefined),
  async (t) => {
    await using project = await Project.create({
      ...MANIFESTS,
      ".gitignore": "node_modules\n",
      // With a configuration file, vite writes inside node_modules.
      "vitest.config.mts": "export default { test: { include: ['packages/*/test/*.test.ts'] } };\n",
      "packages/prices/src/index.ts": total("-"),
      "packages/cart/test/cart.test.ts":
        'import { expect, test } from "vitest";\nimport { total } from "@shop/prices";\n\ntest("adds tax", () => expect(total(10, 2)).toBe(12));\n',
    });
    await onHost(project, 'cp -RPp "$INSTALLED/node_modules" .', { ...project.env, INSTALLED });
    const shape = {
      project,
      file: "packages/prices/src/index.ts",
      test: "npm test",
      good: total("+"),
      bad: total("*"),
    };
    await holdsInEveryKind(t, shape, /expected 20 to be 12/);
  },
);
