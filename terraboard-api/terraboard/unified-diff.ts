// Lays out lines that are already paired as a unified diff.

export type Line = readonly [mark: ' ' | '-' | '+', text: string];

const CONTEXT = 3;

/** Within each run of changes, every removal comes before the first addition. */
function removalsFirst(lines: readonly Line[]): Line[] {
  const ordered: Line[] = [];
  const added: Line[] = [];
  for (const line of lines) {
    if (line[0] === ' ') for (const addition of added.splice(0)) ordered.push(addition);
    (line[0] === '+' ? added : ordered).push(line);
  }
  return ordered.concat(added);
}

/** The stretches that are shown. Two that touch are one. */
function hunksOf(lines: readonly Line[]): { start: number; end: number }[] {
  const hunks: { start: number; end: number }[] = [];
  for (const [at, [mark]] of lines.entries()) {
    if (mark === ' ') continue;
    const [start, end] = [Math.max(0, at - CONTEXT), at + CONTEXT + 1];
    const last = hunks.at(-1);
    if (last && start <= last.end) last.end = end;
    else hunks.push({ start, end });
  }
  return hunks;
}

function range(first: number, length: number): string {
  return length === 1 ? `${first}` : `${length === 0 ? first - 1 : first},${length}`;
}

export function unifiedDiff(oldName: string, newName: string, paired: readonly Line[]): string {
  const lines = removalsFirst(paired);
  let text = `--- ${oldName}\n+++ ${newName}\n`;
  let [added, removed] = [0, 0];
  for (const { start, end } of hunksOf(lines)) {
    const hunk = lines.slice(start, end);
    const [plus = 0, minus = 0] = ['+', '-'].map((sign) => hunk.filter(([mark]) => mark === sign).length);
    text += `@@ -${range(start - added + 1, hunk.length - plus)} +${range(start - removed + 1, hunk.length - minus)} @@\n`;
    text += hunk.map(([mark, line]) => `${mark}${line}\n`).join('');
    [added, removed] = [added + plus, removed + minus];
  }
  return text;
}
