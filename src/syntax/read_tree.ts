import type { Node } from "web-tree-sitter";
import type { Language } from "./language.ts";
import { byType, type Shape } from "./shape.ts";
import { type Arm, armsIn } from "./conditions.ts";
import { findFaults } from "./faults.ts";
import type { Item, Lead, Outline } from "./outline.ts";
import { encloses, indentBefore, skipSpaceBack, slice, type Span, withoutSpace } from "../text/spans.ts";

const DECORATORS = /^(decorator|attribute(_item|_list|_declaration)?|(marker_)?annotation)$/;
const CONDITIONALS = /^preproc_(if|ifdef|else|elif|elifdef)$/;
/** Nodes that may start with decorators of their own. */
const DECORATED = /^(modifiers|decorated_definition|global_statement)$|_(declaration|definition|statement)$/;
const HEADER_COMMENT =
  /^#!|^\/[/*]!|^\/\/ ?(go:build|\+build|\/ <reference|@ts-nocheck)|coding[:=]|frozen_string_literal|copyright|licen[sc]e|SPDX-/i;
const MAX_DEPTH = 40;

const isComment = (node: Node): boolean => node.type.endsWith("comment");

/** Copies what editing needs out of a syntax tree, whose memory can then be freed. */
export function readTree(root: Node, text: string, language: Language): Outline {
  const items = new ItemReader(text, language).read(root, undefined, 0);
  const [faults, strings] = [findFaults(root, text, language), longStrings(root, text, language)];
  return { text, language, items, faults, strings };
}

function longStrings(root: Node, text: string, language: Language): Span[] {
  const spans: Span[] = [];
  for (const node of root.descendantsOfType(language.strings)) {
    const span = { start: node.startIndex, end: node.endIndex };
    if (span.start < (spans.at(-1)?.end ?? 0)) continue;
    if (node.type !== "heredoc_body" && !slice(text, span).includes("\n")) continue;
    // A docstring moves with its code.
    if (language.isDocstring?.(node.parent!) && indentBefore(text, span.start) !== undefined) continue;
    spans.push(language.verbatim?.(node, text) ?? span);
  }
  return spans;
}

class ItemReader {
  readonly #arms: Arm[];

  constructor(readonly text: string, readonly language: Language) {
    this.#arms = language.comment === "//" ? armsIn(text) : [];
  }

  read(list: Node, parent: Item | undefined, depth: number): Item[] {
    const items: Item[] = [];
    let leads: Lead[] = [];
    const flushLeads = (): void => {
      if (leads[0]) {
        items.push(this.#comment({ start: leads[0].start, end: leads.at(-1)!.end }, parent, items));
      }
      leads = [];
    };
    for (const { node, conditional } of this.#entries(list, parent)) {
      const span = this.#spanOf(node);
      const last = items.at(-1);
      const closesLine = isComment(node) && indentBefore(this.text, span.start) === undefined;
      if (node.type === "heredoc_body" || node.type === ";" || closesLine) {
        if (last && leads.length === 0 && (!closesLine || this.#gap(last.end, span.start) === 0)) {
          last.end = span.end;
          if (!closesLine) last.code.end = span.end;
        }
        continue;
      }
      if (!node.isNamed) continue;
      const apart = leads[0] && this.#gap(leads.at(-1)!.end, span.start) > 1;
      if (apart && leads.every(({ kind }) => kind === "comment")) flushLeads();
      if (isComment(node) || DECORATORS.test(node.type)) {
        leads.push({ ...span, kind: isComment(node) ? "comment" : "decorator" });
        if (/^(#!|\/[/*]!|#.*(coding[:=]|frozen_string_literal))/.test(slice(this.text, span))) flushLeads();
        continue;
      }
      const shape = this.#shapeOf(node, parent, items);
      const opensFile = !parent && leads[0] && items.every(({ kind }) => kind === "header");
      if (opensFile && HEADER_COMMENT.test(this.text.slice(leads[0]!.start, span.start))) {
        if (leads.every(({ kind }) => kind === "comment")) flushLeads();
      }
      items.push(this.#item(node, shape, leads, parent, conditional, depth));
      leads = [];
    }
    flushLeads();
    return items;
  }

  /** The nodes of a list; those under `#if` stand among the others. */
  *#entries(list: Node, parent?: Item, conditional = false): Generator<{ node: Node; conditional: boolean }> {
    const skipped = CONDITIONALS.test(list.type)
      ? (list.childForFieldName("name") ?? list.childForFieldName("condition"))?.endIndex ?? 0
      : parent?.body?.start ?? 0;
    for (const node of list.children) {
      if (node.endIndex <= skipped || node.endIndex === node.startIndex) continue;
      if (this.language.lists?.split(" ").includes(node.type)) {
        yield* this.#entries(node, parent, conditional);
      } else if (CONDITIONALS.test(node.type)) {
        yield* this.#entries(node, parent, conditional || !this.#isIncludeGuard(node));
      } else yield { node, conditional };
    }
  }

  #isIncludeGuard(node: Node): boolean {
    return /^#ifndef\s+(\w+)\s+#define\s+\1\b/.test(this.text.slice(node.startIndex, node.startIndex + 300));
  }

  #shapeOf(node: Node, parent: Item | undefined, earlier: Item[]): Shape {
    const isFirst = (): boolean => earlier.every(({ kind }) => kind === "comment" || kind === "header");
    if (this.language.isDocstring?.(node) && isFirst()) return { kind: "header" };
    if (
      node.type === "preproc_def" && earlier.length < 5 && this.#isIncludeGuard(node.parent!) && isFirst()
    ) {
      return { kind: "header" };
    }
    const shape = this.language.classify?.(node) ?? byType(node, this.language.nodes);
    const isLocal = parent?.kind === "function" && shape.kind !== "function" && shape.kind !== "type";
    return isLocal ? { kind: "statement" } : shape;
  }

  #item(
    node: Node,
    shape: Shape,
    above: Lead[],
    parent: Item | undefined,
    conditional: boolean,
    depth: number,
  ): Item {
    const span = this.#spanOf(node);
    const leads = [...above];
    const start = this.#ownLeads(node, leads) ?? span.start;
    const names = shape.names ?? [];
    const arms = this.#arms.filter((arm) => encloses(arm, span) && arm.start >= (parent?.start ?? 0));
    const signs = leads.map((lead) => slice(this.text, lead)).filter((lead) =>
      this.language.guardSign?.test(lead)
    );
    const item: Item = {
      kind: shape.kind,
      name: names.at(-1) ?? "",
      aliases: shape.aliases ?? [],
      path: [...parent?.path ?? [], ...shape.kind === "namespace" ? [] : names],
      variant: shape.variant ?? "",
      parameters: this.#parameters(shape),
      leads,
      start: leads[0]?.start ?? start,
      end: span.end,
      code: { start, end: span.end },
      body: shape.body && shape.holder ? this.#bodyOf(shape.holder, shape.body) : undefined,
      conditional: conditional || arms.length > 0,
      guard: [...arms.map(({ condition }) => condition), ...signs].join(" "),
      parent,
      children: [],
    };
    if (!shape.body || item.body?.isExpression || depth >= MAX_DEPTH) return item;
    if (item.kind === "function" && !this.language.nestsFunctions) return item;
    const children = [shape.body, ...shape.arms ?? []].flatMap((body, index) => {
      const found = this.read(body, item, depth + 1);
      if (shape.arms?.length) found.forEach((child) => child.guard = index === 0 ? "if" : "else");
      return found;
    });
    if (this.language.isDocstring) item.docstring = children.find(({ kind }) => kind === "header")?.code;
    const keepsAll = item.kind !== "function" && item.kind !== "value";
    item.children = children.filter((child) =>
      keepsAll || child.kind === "function" || child.kind === "type" || child.children.length > 0
    );
    return item;
  }

  /** Collects the decorators that a node starts with, and returns where its code begins. */
  #ownLeads(node: Node, leads: Lead[]): number | undefined {
    if (!DECORATED.test(node.type) || /^[a-z_]/i.test(this.text[node.startIndex]!)) return node.startIndex;
    for (const child of node.children) {
      if (isComment(child) || DECORATORS.test(child.type)) {
        leads.push({ ...this.#spanOf(child), kind: isComment(child) ? "comment" : "decorator" });
      } else {
        const start = this.#ownLeads(child, leads);
        if (start !== undefined) return start;
      }
    }
  }

  #parameters({ parameters }: Shape): string[] {
    if (Array.isArray(parameters)) return parameters;
    return parameters?.namedChildren.filter((each) => !isComment(each)).map((each) =>
      this.#parameter(each)
    ) ?? [];
  }

  /** A parameter's type where overloads go by it, else its text. */
  #parameter(node: Node): string {
    const type = this.language.signature === "names" ? null : node.childForFieldName("type");
    const marks = node.childForFieldName("declarator")?.text.replace(/[^*&[\]]/g, "") ?? "";
    return withoutSpace((type ?? node).text) + marks;
  }

  #bodyOf(holder: Node, body: Node): Item["body"] {
    const braced = body.firstChild?.type === "{" &&
      { start: body.firstChild.endIndex, end: body.lastChild!.startIndex };
    const inside = this.language.inside?.(holder, body, this.text) ?? braced;
    if (inside) return { ...inside, isExpression: false };
    const expression = body.type === "arrow_expression_clause" ? body.lastChild! : body;
    return { ...this.#spanOf(expression), isExpression: true };
  }

  #comment(span: Span, parent: Item | undefined, earlier: Item[]): Item {
    const isHeader = !parent && earlier.every(({ kind }) => kind === "header") &&
      HEADER_COMMENT.test(slice(this.text, span));
    const blank = { name: "", aliases: [], variant: "", guard: "", parameters: [], leads: [], children: [] };
    const place = { ...span, code: { ...span }, path: parent?.path ?? [], parent, conditional: false };
    return { ...blank, ...place, kind: isHeader ? "header" : "comment" };
  }

  #spanOf({ startIndex: start, endIndex }: Node): Span {
    return { start, end: Math.max(start, skipSpaceBack(this.text, endIndex)) };
  }

  #gap(from: number, to: number): number {
    return this.text.slice(from, to).split("\n", 3).length - 1;
  }
}
