/** Undefined for text that is not JSON. The parser's own complaint would quote that text. */
export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
