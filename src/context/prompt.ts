import SYSTEM from "../../assets/prompts/executor.md" with { type: "text" };
import { fenced } from "../core/text.ts";
import { fenceLanguage } from "../syntax/languages/registry.ts";
import type { ShownFile } from "./related/digest.ts";
import type { View } from "./view_target.ts";
import type { Message } from "../model/model.ts";
import { targetText } from "../packet/target.ts";
import type { Packet } from "../packet/packet.ts";

/** What the model is shown of one file that it may change. */
export interface TargetView extends View {
  path: string;
}

export interface Material {
  conventions: string[];
  read: ShownFile[];
  /** The definitions that the change needs, from the files to change and from others. */
  related: ShownFile[];
  tests: ShownFile[];
  targets: TargetView[];
  /** How the tests fail now, or "". */
  failures: string;
  /** Set when the tests fail on code that exists, with its line in their traceback if it has one. */
  fault?: { line?: string };
}

/** A piece of the prompt, named so that an oversized packet can be told which pieces are big. */
export interface Part {
  name: string;
  text: string;
}

const SEARCH = "<<<<<<< SEARCH";

const code = (path: string, text: string): string => fenced(text, fenceLanguage(path));
const marker = (path: string): string => `\`\`\`${fenceLanguage(path)} path=${path}`;
const quoted = (names: readonly string[]): string => names.map((name) => `\`${name}\``).join(", ");

function shownTarget({ path, context, editable, apart, names }: TargetView): string {
  return [
    context && `The lines round it, which stay as they are:\n${code(path, context)}`,
    apart && `What \`${names[0]}\` should do:\n${apart.prose}`,
    editable.trim() && `The code to change:\n${fenced(apart?.code ?? editable, marker(path).slice(3))}`,
  ].filter(Boolean).join("\n\n");
}

function wanted({ path, form, names, apart, isWritten }: TargetView): string {
  const block = `in a block that starts with ${marker(path)}`;
  switch (form) {
    case "new":
      return `Write the new file ${path}${names.length > 0 ? `, defining ${quoted(names)},` : ""} ${block}`;
    case "whole":
      return `Write the whole new ${path} ${block}`;
    case "definitions": {
      const what = names.length > 0
        ? `the complete ${quoted(names)}`
        : "each new or changed definition in full";
      // A small model copies a docstring that stands in the code, even when told not to. With the docstring shown as
      // prose and this last line, a 1.7B model wrote a median of 40 tokens in place of 164.
      const bare = isWritten ? "Leave out its documentation." : "Write no docstring or comments.";
      return `Write ${what}, and any new imports, ${block}${apart ? `\n${bare}` : ""}`;
    }
    case "lines":
      return `Write the lines that replace the code to change, and no others, ${block}`;
    case "replace":
      // Without the last sentence, a 3B model quotes the function from its first line to its last.
      return `Write each change to ${path} ${block}, like this:\n` +
        `${SEARCH}\nthe exact lines to replace\n=======\nthe new lines\n>>>>>>> REPLACE\n` +
        "Quote only the line or two that must change, and not the whole function.";
  }
}

export const replyInstructions = (targets: readonly TargetView[]): string => targets.map(wanted).join("\n");

/**
 * How the reply is started for the model, so that it does not talk first. A small one is taken as far as is certain:
 * to the file's name, and for an unwritten function to where its body opens.
 */
export function openingFor([only, ...others]: readonly TargetView[], isSmall: boolean): string {
  if (!only || !isSmall || others.length > 0 || only.editable.includes("```")) return "```";
  const start = only.form === "replace" ? SEARCH : only.isWritten ? "" : only.head;
  return `${marker(only.path)}\n${start ? `${start}\n` : ""}`;
}

/**
 * What several requests share comes first, so that the server's cache serves it. A small model heeds what it read last,
 * so that is the code to write, or for faulty code, how it fails.
 */
export function promptParts(packet: Packet, material: Material): Part[] {
  const remarks = packet.files.filter(({ note }) => note).map((target) =>
    `- ${targetText(target)}: ${target.note}`
  );
  const { tests, failures, fault } = material;
  const evidence = [
    ...tests.map(({ path, text }) => ({
      name: path,
      text: `Tests that must pass, from ${path}:\n${code(path, text)}`,
    })),
    {
      name: "the test output",
      text: failures && `The tests now fail:\n${fenced(failures)}` +
          (fault?.line ? `\nThe error comes from this line: \`${fault.line}\`` : ""),
    },
  ];
  const work = [
    { name: "the packet's notes", text: packet.notes ?? "" },
    ...material.targets.map((target) => ({ name: target.path, text: shownTarget(target) })),
  ];
  return [
    { name: "the conventions", text: material.conventions.join("\n") },
    ...material.read.map(({ path, text }) => ({
      name: path,
      text: `For reference, ${path}:\n${code(path, text)}`,
    })),
    ...material.related.map(({ path, text }) => ({
      name: `what ${path} defines`,
      text: `Already in ${path}:\n${code(path, text)}`,
    })),
    ...fault ? [...work, ...evidence] : [...evidence, ...work],
    { name: "the goal", text: [`Task: ${packet.goal}`, ...remarks].join("\n") },
    { name: "the instructions", text: replyInstructions(material.targets) },
  ].filter(({ text }) => text);
}

export const firstMessages = (parts: readonly Part[]): Message[] => [
  { role: "system", content: SYSTEM.trim() },
  { role: "user", content: parts.map(({ text }) => text).join("\n\n") },
];

export const transcriptOf = (messages: readonly Message[]): string =>
  messages.map(({ role, content }) => `[${role}]\n${content}\n`).join("\n");
