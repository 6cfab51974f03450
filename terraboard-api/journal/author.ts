/** Who did something of which each part has an author, or none that is known. It never guesses. */
export function soleAuthor(authors: readonly (string | null)[]): string | null {
  return new Set(authors).size === 1 ? (authors[0] ?? null) : null;
}
