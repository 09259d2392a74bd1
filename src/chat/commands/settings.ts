import { saveSetting } from "../../core/config/load.ts";
import { invalid } from "../../core/errors.ts";
import { plural } from "../../core/text.ts";
import type { ChatView, MenuChoice } from "../session/front.ts";
import type { ChatSession } from "../session/session.ts";
import { type Command, pick } from "./command.ts";

const STORED_AS = { compact: "compact_view", reducedMotion: "reduced_motion" } as const;

const onOff = (on?: boolean): string => on ? "on" : "off";

const approvalChoices = ({ consents }: ChatSession): MenuChoice[] =>
  consents.list().map(({ grant, lasts }) => ({ value: grant, label: grant, detail: lasts }));

/** A value is the command that the row opens, or the part of the view that it switches. */
const settingChoices = ({ state, front: { view }, store, consents }: ChatSession): MenuChoice[] => [
  { value: "/mode", label: "Mode", detail: state.mode },
  { value: "/model", label: "Model", detail: state.pinnedModel ?? "auto" },
  { value: "/agent", label: "Profile", detail: state.profile ?? "none" },
  { value: "/sessions", label: "Saved chats", detail: String(store.chats.list().length) },
  { value: "/approvals", label: "Approvals", detail: plural(consents.list().length, "grant") },
  { value: "reasoning", label: "Show reasoning", detail: onOff(view?.reasoning) },
  { value: "compact", label: "Compact view", detail: onOff(view?.compact) },
  { value: "reducedMotion", label: "Reduced motion", detail: onOff(view?.reducedMotion) },
];

export const SETTINGS_COMMANDS: Command[] = [{
  name: "settings",
  summary: "Change the mode, model, profile or view",
  anytime: true,
  async run(call) {
    const { session } = call;
    let current: string | undefined;
    while ((current = await pick(call, "Settings", settingChoices(session), { current }))) {
      if (current.startsWith("/")) return call.enter(current);
      const view = session.front.view!;
      const key = current as keyof ChatView;
      view[key] = !view[key];
      if (key !== "reasoning") await saveSetting(session.job.config.folders, [STORED_AS[key]], view[key]);
    }
  },
}, {
  name: "approvals",
  usage: "[TOOL|all]",
  summary: "Take back a standing approval",
  anytime: true,
  arguments: approvalChoices,
  async run(call) {
    const { session } = call;
    const { consents } = session;
    const whenNone = "No tool is always allowed here.";
    const tool = call.argument ||
      await pick(call, "Stop allowing", approvalChoices(session), { whenNone });
    if (tool === undefined) return;
    const revoked = consents.list().map(({ grant }) => grant).filter((each) =>
      tool === "all" || each === tool
    );
    if (revoked.length === 0) {
      throw invalid(`"${tool}" has no standing approval`, "/approvals lists those that do.");
    }
    for (const each of revoked) consents.revoke(each);
    session.notice(`You will be asked again before ${revoked.join(", ")}.`);
  },
}];
