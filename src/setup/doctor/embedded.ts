import { Language, Parser } from "web-tree-sitter";
import { invalid, messageOf } from "../../core/errors.ts";
import { assetsUnder, readAsset, readGrammar } from "../../core/runtime.ts";
import { plural } from "../../core/text.ts";
import { AST_GREP, GRAMMARS, TREE_SITTER } from "../../syntax/languages/registry.ts";
import { type Finding, finding } from "../finding.ts";

async function load(name: string, loading: Promise<unknown>): Promise<void> {
  await loading.catch((error) => {
    throw invalid(`${name} does not load: ${messageOf(error)}`, "Install lex again.");
  });
}

/** A compiled binary can lack a file that the source finds, so each one is loaded. */
export async function checkEmbedded(): Promise<Finding> {
  const assets = await assetsUnder("");
  for (const path of assets) {
    await load(
      `The asset ${path}`,
      readAsset(path).then((text) => path.endsWith(".json") && JSON.parse(text)),
    );
  }
  await load("The parser", readGrammar(TREE_SITTER).then((wasmBinary) => Parser.init({ wasmBinary })));
  await load(
    "The pattern search",
    readGrammar(AST_GREP).then((wasm) => WebAssembly.compile(wasm as BufferSource)),
  );
  for (const name of GRAMMARS) {
    await load(
      `The grammar ${name}`,
      readGrammar(name).then((wasm) => Language.load(wasm)),
    );
  }
  return finding(
    "assets",
    "ok",
    `${plural(assets.length, "file")} and ${plural(GRAMMARS.length, "grammar")} load`,
  );
}
