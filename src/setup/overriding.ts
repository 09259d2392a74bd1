import { join } from "node:path";
import { type Config, userConfigPath } from "../core/config/load.ts";
import type { SettingKey } from "../core/config/settings.ts";

/** A warning for when a value saved in the user's file will have no effect here. */
export function overriddenWarning({ sources, folders }: Config, key: SettingKey): string | undefined {
  const source = sources[key];
  const harmless = ["default", "flag", userConfigPath(folders), join(folders.config, "config.json")];
  return harmless.includes(source) ? undefined : `${source} sets ${key} too, and it wins here.`;
}
