import { lexFolders } from "../../core/config/folders.ts";
import { saveSetting, userConfigPath } from "../../core/config/load.ts";
import type { SettingKey, Settings } from "../../core/config/settings.ts";
import { toLexError } from "../../core/errors.ts";
import { overriddenWarning } from "../../setup/overriding.ts";
import { setSetting, settingKey } from "../../setup/settings.ts";
import type { Context, DefineCommand } from "../context.ts";
import { rootOption } from "../flags.ts";
import { table } from "../output.ts";

const shown = (value: unknown): string => typeof value === "string" ? value : JSON.stringify(value) ?? "";

/** An MCP server's variables and headers often hold tokens, and this output gets pasted into reports. */
const masked = (settings: Settings): Record<SettingKey, unknown> => ({
  ...settings,
  mcp_servers: Object.fromEntries(
    Object.entries(settings.mcp_servers).map(([name, { env, headers, ...server }]) => [
      name,
      { ...server, env: Object.keys(env), headers: Object.keys(headers) },
    ]),
  ),
});

async function showAll(context: Context, root?: string): Promise<void> {
  const { settings: given, sources, folders, warnings } = (await context.job(root)).config;
  const settings = masked(given);
  const keys = Object.keys(settings) as SettingKey[];
  const file = userConfigPath(folders);
  const rows = keys.map((key) => [key, shown(settings[key]) || "(not set)", sources[key]]);
  const entries = keys.map((key) => [key, { value: settings[key] ?? null, source: sources[key] }]);
  context.finish({
    json: { file, settings: Object.fromEntries(entries), warnings },
    text: `${table([["KEY", "VALUE", "FROM"], ...rows])}\n\n\`lex config set KEY VALUE\` writes to ${file}.`,
  });
}

/** The configuration is loaded only after a change, so that a bad value can be mended with `set`. */
async function reportChange(
  context: Context,
  root: string | undefined,
  key: SettingKey,
  value: unknown,
): Promise<void> {
  const warning = await context.job(root).then(
    ({ config }) => overriddenWarning(config, key),
    (error) => toLexError(error).message,
  );
  if (warning) context.emit({ type: "warning", message: warning });
  const file = userConfigPath(lexFolders(context.env));
  context.finish({
    json: { key, value: value ?? null, file, warnings: warning ? [warning] : [] },
    text: value === undefined ? `${key} is not set in ${file}` : `${key} is ${shown(value)} in ${file}`,
  });
}

const define: DefineCommand = (command, context) => {
  const config = command.addOption(rootOption());
  config.action(({ root }) => showAll(context, root));
  config.command("get").description("Print one setting").argument("<key>").action(async (name) => {
    const key = settingKey(name);
    const { settings, sources } = (await context.job(config.opts().root)).config;
    context.finish({
      json: { key, value: settings[key] ?? null, source: sources[key] },
      text: shown(settings[key]),
    });
  });
  config.command("set").description("Save one setting in your own file").argument("<key>").argument("<value>")
    .action(async (name, text) => {
      const key = settingKey(name);
      await reportChange(
        context,
        config.opts().root,
        key,
        await setSetting(lexFolders(context.env), key, text),
      );
    });
  config.command("unset").description("Take one setting out of your own file").argument("<key>").action(
    async (name) => {
      const key = settingKey(name);
      await saveSetting(lexFolders(context.env), [key], undefined);
      await reportChange(context, config.opts().root, key, undefined);
    },
  );
};

export default define;
