// Draws docs/run.svg from what lex really prints as it mends examples/shop. It needs a model that is set up.
import { invalid } from "../src/core/errors.ts";
import { runProcess } from "../src/core/process.ts";
import { selfArgv } from "../src/core/runtime.ts";
import { copySample, SAMPLE_COMMANDS } from "./sample.ts";

const COLUMNS = 96;
const [CHAR_WIDTH, LINE_HEIGHT, MARGIN] = [8.5, 20, 20];
const COLOURS: [RegExp, string][] = [
  [/^\$ /, "#ffffff"],
  [/^(\+\+\+|---|diff |@@)/, "#8b949e"],
  [/^(\+|verified)/, "#7ee787"],
  [/^-/, "#ff7b72"],
  [/^/, "#c9d1d9"],
];

function svgOf(text: string): string {
  const lines = text.split("\n").flatMap((line) => line.match(new RegExp(`.{1,${COLUMNS}}`, "g")) ?? [""]);
  const [width, height] = [COLUMNS * CHAR_WIDTH + 2 * MARGIN, lines.length * LINE_HEIGHT + 2 * MARGIN];
  const drawn = lines.map((line, index) => {
    const [, fill] = COLOURS.find(([start]) => start.test(line))!;
    const escaped = line.replace(/[&<>]/g, (mark) => `&#${mark.charCodeAt(0)};`);
    const y = MARGIN + (index + 0.75) * LINE_HEIGHT;
    return `<text x="${MARGIN}" y="${y}" fill="${fill}" xml:space="preserve">${escaped}</text>`;
  });
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}" font-family="monospace" font-size="14">`,
    `<rect width="100%" height="100%" rx="8" fill="#0d1117"/>`,
    ...drawn,
    "</svg>\n",
  ].join("\n");
}

await using sample = await copySample();
const screen: string[] = [];
for (const args of SAMPLE_COMMANDS) {
  const options = { cwd: sample.path, env: Deno.env.toObject() };
  const { code, stdout, output } = await runProcess([...selfArgv(), ...args], options);
  if (code !== 0) {
    throw invalid(`lex ${args[0]} did not pass:\n${output}`, "Run `lex check`, then try again.");
  }
  screen.push(`$ lex ${args.join(" ")}`, stdout.trimEnd());
}
await Deno.writeTextFile(new URL("../docs/run.svg", import.meta.url), svgOf(screen.join("\n")));
