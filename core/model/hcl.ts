export const HCL_ESCAPES: Readonly<Record<string, string>> = {
  '\n': '\\n',
  '\r': '\\r',
  '\t': '\\t',
  '"': '\\"',
  '\\': '\\\\',
  '${': '$${',
  '%{': '%%{',
};

/** How a character, or the opening of a template, is written inside an HCL string. */
export function hclEscape(text: string): string {
  const hex = (text.codePointAt(0) ?? 0).toString(16);
  return HCL_ESCAPES[text] ?? (hex.length > 4 ? `\\U${hex.padStart(8, '0')}` : `\\u${hex.padStart(4, '0')}`);
}
