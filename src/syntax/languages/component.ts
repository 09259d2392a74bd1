import { blanked } from "../../text/spans.ts";
import { unclosedTag } from "../markup.ts";
import { dialect } from "./javascript.ts";
import { vscodeGrammar } from "../language.ts";

const MARKUP = /^(<[A-Za-z!]|\{[#@])/m;
const SCRIPT = /^(<script\b(?:"[^"]*"|[^">])*>)([^]*?)(?=<\/script>|$(?![^]))/gm;
const SECTION = /^<(script|style)\b[^]*?<\/\1>/gm;

/** Vue and Svelte: the symbols are those of the scripts, and a block with markup in it is edited as lines. */
export default ["vue", "svelte"].map((fence) =>
  dialect(fence, fence, {
    grammar: vscodeGrammar("typescript"),
    conventions: "javascript",
    sourceEndings: "",
    alsoFencedAs: "xml",
    ease: scriptsAlone,
    isMarkup: (block) => MARKUP.test(block),
    flaw: (before, after) => lostSection(before, after) ?? unclosedTag(before, after),
  })
);

/** A script's opening tag becomes a string, which counts as a header: new code and imports then go below it. */
function scriptsAlone(text: string): string {
  if (!MARKUP.test(text)) return text;
  let eased = "";
  for (const { index, 1: tag, 2: code } of text.matchAll(SCRIPT)) {
    eased += `${blanked(text.slice(eased.length, index))}"${" ".repeat(tag!.length - 3)}";${code}`;
  }
  return eased + blanked(text.slice(eased.length));
}

function lostSection(before: string, after: string): string | undefined {
  const sections = (text: string): string[] => [
    ...[...text.matchAll(SECTION)].map(([, name]) => `<${name}>`),
    ...MARKUP.test(text.replace(SECTION, "").replace(/<!--[^]*?-->/g, "")) ? ["template"] : [],
  ];
  const [had, has] = [sections(before), sections(after)];
  const count = (all: string[], name: string): number => all.filter((other) => other === name).length;
  const lost = had.find((name) => count(has, name) < count(had, name));
  return lost && `drops its ${lost}`;
}
