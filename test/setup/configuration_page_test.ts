import assert from "node:assert/strict";
import { ENV_SETTINGS } from "../../src/core/config/load.ts";
import { REPOSITORY_KEYS, type SettingKey, SETTINGS } from "../../src/core/config/settings.ts";

const page = await Deno.readTextFile(new URL("../../docs/configuration.md", import.meta.url));
const rows = page.split("\n").map((line) => line.split("|").map((cell) => cell.trim()));
const rowOf = (name: string) => rows.find((cells) => cells[1]?.includes(`\`${name}\``));

Deno.test("docs/configuration.md has every setting and variable, and says which a repository may set", () => {
  for (const key of Object.keys(SETTINGS)) {
    assert.equal(rowOf(key)?.includes("yes"), REPOSITORY_KEYS.includes(key as SettingKey), key);
  }
  for (const [variable, key] of Object.entries(ENV_SETTINGS)) {
    assert.equal(rowOf(variable)?.[2], `\`${key}\``);
  }
});
