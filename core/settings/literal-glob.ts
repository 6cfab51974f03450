/** The glob that matches this very text. */
export function literalGlob(text: string): string {
  return text.replace(/[\\*?[\]{}()!+@|^$"]/g, '\\$&');
}
