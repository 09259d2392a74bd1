import { parseAddress } from "../core/config/address.ts";
import type { Folders } from "../core/config/folders.ts";
import { checkSetting, saveSetting, userConfigPath } from "../core/config/load.ts";
import { isSettingKey, type SettingKey, SETTINGS } from "../core/config/settings.ts";
import { invalid } from "../core/errors.ts";
import { didYouMean } from "../core/nearest.ts";
import { parseValue } from "../core/yaml.ts";
import { refuseCloudName } from "../model/choice/choose.ts";

export function settingKey(key: string): SettingKey {
  if (isSettingKey(key)) return key;
  const fix = `${didYouMean(key, Object.keys(SETTINGS), String)}\`lex config\` lists them all.`;
  throw invalid(`There is no setting "${key}"`, fix);
}

/** Checks a value as it was typed, saves it in the user's file and returns it. */
export async function setSetting(folders: Folders, key: SettingKey, text: string): Promise<unknown> {
  const file = userConfigPath(folders);
  // Text is tried first, so that YAML cannot make a comment or a number of a name.
  const asText = SETTINGS[key].schema.safeParse(text);
  const value = asText.success ? asText.data : checkSetting(key, parseValue(text), file);
  if (key === "ollama_url" || key === "server") parseAddress(text, `${file}: ${key}`);
  if (["model", "fallback_model", "last_attempt_model"].includes(key)) refuseCloudName(text);
  await saveSetting(folders, [key], value);
  return value;
}
