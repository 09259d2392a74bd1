const TAG = /<(\/?)([A-Za-z][\w:.-]*)(?:"[^"]*"|'[^']*'|\{[^{}]*\}|[^<>"'{])*?(\/?)>/g;
const NO_TAGS =
  /<!--[^]*?-->|<!\[CDATA\[[^]*?\]\]>|(?<=<(script|style)\b[^>]{0,300}(?<!\/)>)[^]*?(?=<\/\1>)/g;
/** HTML's elements that have no closing tag, or may do without. */
const OPEN_ENDED =
  /^(area|base|br|col|embed|hr|img|input|link|meta|param|source|track|wbr|p|li|dt|dd|option|tr|td|th|thead|tbody)$/;

/** How often each element opens, less how often it closes. */
function depths(text: string): Map<string, number> {
  const open = new Map<string, number>();
  for (const [, closes, name, isEmpty] of text.replace(NO_TAGS, "").matchAll(TAG)) {
    if (!isEmpty && !OPEN_ENDED.test(name!)) open.set(name!, (open.get(name!) ?? 0) + (closes ? -1 : 1));
  }
  return open;
}

/** Names an element whose tags were in pairs and no longer are. */
export function unclosedTag(before: string, after: string): string | undefined {
  const had = depths(before);
  const [name] = [...depths(after)].find(([name, depth]) => depth !== 0 && !had.get(name)) ?? [];
  return name && `has a <${name}> tag without its partner`;
}
