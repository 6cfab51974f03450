// The pieces of Markdown that the reference is made of.
import { compareText } from '../../core/model/values.js';

/** Markdown, by the name of the place on a page where it goes. */
export type Parts = Record<string, string>;

export function code(text: string): string {
  return `\`${text}\``;
}

export function codeList(texts: readonly string[]): string {
  return texts.map(code).join(', ');
}

export function blocks(...parts: string[]): string {
  return parts.filter(Boolean).join('\n\n');
}

/** A column with nothing in it is left out, and so is a table with no rows. */
export function table(head: readonly string[], rows: readonly (readonly string[])[]): string {
  if (rows.length === 0) return '';
  const isUsed = (_: string, column: number): boolean => rows.some((row) => row[column]);
  return [head, head.map(() => '-'), ...rows]
    .map((cells) => cells.filter(isUsed).map((cell) => cell.replaceAll('|', '\\|')))
    .map((cells) => `| ${cells.join(' | ')} |`)
    .join('\n');
}

export function sorted(rows: readonly string[][]): string[][] {
  return rows.toSorted(([a = ''], [b = '']) => compareText(a, b));
}

/** What stays as it is, a quotation, a flag, or a word with a sign that no English word has. */
const TYPED = /(`[^`]*`|"any of")|"([^"]*)"|(?<![\w-])--[\w-]+|[\w.~$]*[_/<=*{](?:[\w.~/<>=*{}-]*[\w/>*}])?/g;

/** Makes Markdown of text that was written for a terminal: what the reader would type becomes code. */
export function fromPlain(text: string): string {
  return text.replace(TYPED, (match, kept?: string, quoted?: string) => kept ?? code(quoted ?? match));
}

export function sentence(text = ''): string {
  return fromPlain(text.trim())
    .replace(/^[a-z]/, (first) => first.toUpperCase())
    .replace(/(?<=[^.])$/, '.');
}

/** Nothing, if `meaning` names them all. */
export function choicesBeside(meaning: string, choices: readonly string[] = [], howMany = 'One'): string {
  return choices.every((choice) => meaning.includes(choice)) ? '' : `${howMany} of ${codeList(choices)}.`;
}
