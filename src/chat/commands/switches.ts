import { listProfiles } from "../../agent/guidance/profiles.ts";
import { MODES } from "../../core/config/agent_settings.ts";
import { invalid } from "../../core/errors.ts";
import { formatBytes } from "../../core/units.ts";
import type { MenuChoice } from "../session/front.ts";
import type { ChatSession } from "../session/session.ts";
import { type Command, list, pick, rowsOf, type SlashCall } from "./command.ts";

const MODE_CHOICES: MenuChoice[] = [
  { value: "ask", label: "ask", detail: "answers questions; only reads" },
  { value: "plan", label: "plan", detail: "writes a plan; only reads" },
  { value: "build", label: "build", detail: "edits files and runs commands" },
];

const PLAN_FIELDS = [
  { label: "Goal", hint: "what should be true afterwards" },
  { label: "Scope", hint: "files or parts involved" },
  { label: "Limits", hint: "what must not change" },
];

async function planForm({ session, signal, enter }: SlashCall): Promise<void> {
  const answers = await session.front.ask?.form("Plan", PLAN_FIELDS, signal) ?? [];
  const lines = answers.flatMap((answer, index) => answer ? [`${PLAN_FIELDS[index]!.label}: ${answer}`] : []);
  if (lines.length > 0) enter(["Write a plan.", ...lines].join("\n"));
}

async function modelChoices({ conversation }: ChatSession): Promise<MenuChoice[]> {
  const models = (await conversation.listModels()).map(({ name, sizeBytes, capabilities }) => ({
    value: name,
    label: name,
    detail: [
      ...sizeBytes > 0 ? [formatBytes(sizeBytes)] : [],
      ...capabilities.filter((capability) => capability !== "completion"),
    ].join(", "),
  }));
  return [{ value: "auto", label: "auto", detail: "chosen by lex" }, ...models];
}

async function listModels(call: SlashCall): Promise<void> {
  list(call, "Models", rowsOf(await modelChoices(call.session)).slice(1), "No model is installed.");
}

async function profileChoices({ job }: ChatSession): Promise<MenuChoice[]> {
  const profiles = (await listProfiles(job))
    .map(({ name, description }) => ({ value: name, label: name, detail: description }));
  return [{ value: "none", label: "none", detail: "no profile" }, ...profiles];
}

export const SWITCH_COMMANDS: Command[] = [{
  name: "mode",
  usage: "[ask|plan|build]",
  summary: "Choose what the model may do",
  anytime: true,
  arguments: () => MODE_CHOICES,
  async run(call) {
    const { session } = call;
    const wanted = call.argument || await pick(call, "Mode", MODE_CHOICES, { current: session.state.mode });
    if (wanted === undefined) return;
    const mode = MODES.find((mode) => mode === wanted);
    if (!mode) throw invalid(`There is no mode "${wanted}"`, "Choose ask, plan or build.");
    await session.conversation.setMode(mode);
    if (call.midWork) session.notice(`The mode is ${mode} from the next message. Esc stops this one.`);
    else if (mode === "plan") await planForm(call);
  },
}, {
  name: "model",
  usage: "[list|auto|TAG]",
  summary: "Pin a model, or let lex choose",
  arguments: modelChoices,
  async run(call) {
    const { session, argument } = call;
    if (argument === "list") return await listModels(call);
    const current = session.state.pinnedModel ?? "auto";
    const tag = argument || await pick(call, "Model", await modelChoices(session), { current });
    if (tag === undefined) return;
    await session.conversation.setModel(tag === "auto" ? undefined : tag);
    await session.findModel();
    session.notice(tag === "auto" ? "lex chooses the model, and then keeps it." : `The model is now ${tag}.`);
  },
}, {
  name: "models",
  summary: "List the installed models",
  run: listModels,
}, {
  name: "agent",
  usage: "[list|none|NAME]",
  summary: "Choose a profile",
  arguments: profileChoices,
  async run(call) {
    const { session } = call;
    if (call.argument === "list") {
      const whenNone = "There are no profiles. Put one in ~/.agents/agents/NAME/agent.yaml.";
      return list(call, "Profiles", rowsOf(await profileChoices(session)).slice(1), whenNone);
    }
    const current = session.state.profile ?? "none";
    const name = call.argument || await pick(call, "Profile", await profileChoices(session), { current });
    if (name === undefined) return;
    await session.conversation.setProfile(name === "none" ? undefined : name);
    session.notice(name === "none" ? "No profile is in use." : `The profile is now ${name}.`);
  },
}];
