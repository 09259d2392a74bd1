import { once } from "node:events";
import { basename } from "node:path";
import { ProcessTerminal, ScrollView, setCapabilityOverrides, Spacer, VStack } from "@earendil-works/pi-tui";
import type { LexEvent } from "../../core/events/event.ts";
import type { Job } from "../../core/job.ts";
import { VERSION } from "../../core/runtime.ts";
import { oneLine } from "../../core/text.ts";
import { Controller, type FirstSteps } from "../controller.ts";
import type { ChatEvent, Front } from "../session/front.ts";
import { ChatSession, type ChatSessionOptions } from "../session/session.ts";
import type { Look } from "./block.ts";
import { Canvas } from "./canvas.ts";
import { Dock } from "./dock.ts";
import { Keys } from "./keys.ts";
import { hang } from "./lines.ts";
import { Prompt } from "./prompt.ts";
import { ActivityLine, Footer, FRAME_MS } from "./status.ts";
import { Theme } from "./theme.ts";
import { Transcript } from "./transcript.ts";

const ROOMY_ROWS = 20;
const TIP =
  "A local model works on your files here. @ attaches a file, ! runs a command, and /undo takes back a turn's edits.";

/** The chat in a terminal: it lays out the parts, passes events down to them, and passes lines up. */
class Screen implements Front {
  readonly #look: Look;
  readonly #tui: Canvas;
  readonly #transcript: Transcript;
  readonly #dock: Dock;
  #activity?: ActivityLine;
  /** What was said while the session opened, before there was a chat to show it under. */
  readonly #early: (ChatEvent | LexEvent)[];
  readonly view: Look["view"];
  readonly ask: Front["ask"];

  constructor({ config, env, root }: Job) {
    const theme = new Theme(env);
    const { compact_view: compact, reduced_motion: reducedMotion } = config.settings;
    this.view = { compact, reducedMotion, reasoning: false };
    this.#look = { theme, view: this.view, cardsOpen: false };
    // A link's address stays in sight, since a model chose it.
    setCapabilityOverrides({ hyperlinks: false, images: null });
    this.#tui = new Canvas(new ProcessTerminal(), false, undefined, {
      scrollToEndIndicator: () => theme.dim(" ↓ Ctrl+End "),
    });
    const greeting = `${theme.bold(theme.accent("lex"))} ${theme.dim(`${VERSION} ·`)} ${
      oneLine(basename(root))
    }`;
    this.#transcript = new Transcript(this.#look, (width) => [greeting, ...hang("", TIP, width, theme.dim)]);
    this.#dock = new Dock(this.#tui, theme);
    this.ask = this.#dock.ask;
    this.#early = config.warnings.map((message) => ({ type: "warning", message }));
  }

  show(event: ChatEvent | LexEvent): void {
    if (!this.#activity) return void this.#early.push(event);
    this.#transcript.show(event);
    this.#activity.show(event);
    this.#tui.requestRender();
  }

  /** Holds the terminal until the user leaves, then prints the conversation on the ordinary screen. */
  async run(controller: Controller, first: FirstSteps): Promise<void> {
    const [tui, { session }] = [this.#tui, controller];
    this.#layOut(controller, first);
    session.replay();
    for (const event of this.#early) this.show(event);
    const clock = this.#startClock(controller);
    tui.start();
    try {
      controller.start(first);
      if (!controller.exited.aborted) await once(controller.exited, "abort");
      await controller.idle();
    } finally {
      clearInterval(clock);
      await tui.terminal.drainInput();
      tui.setLayoutRoot(this.#transcript);
      tui.stop({ preserveScreen: session.state.messages.length === 0 });
    }
  }

  /** Draws a frame when what time alone changes is due: the spinner, the seconds, the end of learning. */
  #startClock(controller: Controller): ReturnType<typeof setInterval> {
    let shown = "";
    return setInterval(() => {
      const { busySince, session: { memory: { learning } } } = controller;
      const moving = learning || (busySince !== undefined && !this.#dock.dialog);
      const periodMs = this.view.reducedMotion || learning ? 1000 : FRAME_MS;
      const due = moving ? String(Math.floor((performance.now() - (busySince ?? 0)) / periodMs)) : "";
      if (due !== shown) this.#tui.requestRender();
      shown = due;
    }, FRAME_MS);
  }

  #layOut(controller: Controller, { message }: FirstSteps): void {
    const [tui, dock, transcript, { session }] = [this.#tui, this.#dock, this.#transcript, controller];
    const prompt = new Prompt(tui, this.#look.theme, session);
    if (message) prompt.addToHistory(message);
    prompt.onChange = () => {
      controller.typing();
      dock.noteDraft(prompt.getExpandedText());
    };
    dock.onDraftSent = () => prompt.setText("");
    prompt.onSend = (text) => {
      tui.scrollToBottom();
      controller.submit(text);
    };
    this.#activity = new ActivityLine(this.#look, controller);
    dock.rest(this.#activity, prompt);
    tui.setLayoutRoot(
      new VStack([
        { component: new ScrollView(transcript, { follow: "end", primary: true }), basis: 0, grow: 1 },
        { component: new Spacer(1), visible: ({ height }) => height >= ROOMY_ROWS && !this.view.compact },
        { component: dock, shrink: 1, minSize: 1 },
        { component: new Footer(this.#look, session), shrink: 0 },
      ]),
    );
    const keys = new Keys(tui, controller, transcript, dock, prompt);
    tui.addInputListener((data) => ({ consume: keys.handle(data) }));
  }
}

/** Runs a chat on the terminal, and returns the line to leave behind. */
export async function runScreen(job: Job, options: ChatSessionOptions, first: FirstSteps): Promise<string> {
  const screen = new Screen(job);
  await using session = await ChatSession.open(job, screen, options);
  await screen.run(new Controller(session), first);
  return session.state.messages.length === 0 ? "" : `\nTo go on: lex chat --resume ${session.saved.id}`;
}
