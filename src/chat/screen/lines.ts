import { truncateToWidth, visibleWidth, wrapTextWithAnsi } from "@earendil-works/pi-tui";
import { printable } from "../../core/text.ts";
import type { Style } from "./theme.ts";

/** Every text from a model, a tool, a file or the store passes through here before it is drawn. */
export const inert = (text: string): string => printable(text).replaceAll("\t", "    ");

export const fit = (line: string, width: number): string => truncateToWidth(line, Math.max(1, width), "…");

/** Wraps text that is already inert, with `lead` before its first line and the rest aligned under it. */
export function hang(lead: string, text: string, width: number, style: Style = (line) => line): string[] {
  const indent = visibleWidth(lead);
  return wrapTextWithAnsi(text, Math.max(2, width - indent))
    .map((line, index) => (index === 0 ? lead : " ".repeat(indent)) + style(line));
}

/** The first of `forms` that fits, else the last one cut short. */
export const firstThatFits = (forms: readonly string[], width: number): string =>
  forms.find((form) => visibleWidth(form) <= width) ?? fit(forms.at(-1)!, width);

export const padded = (text: string, width: number): string =>
  text + " ".repeat(Math.max(0, width - visibleWidth(text)));
