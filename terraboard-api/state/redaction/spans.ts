// The stretches of a text that are to be hidden.
import { REDACTED } from '../../../core/model/formats.js';

export interface Span {
  start: number;
  end: number;
  /** The credentials that it is hidden for, whose copies must go too. */
  credentials: string[];
}

/** A span that is itself a credential, but for any quotes around it. */
export function credentialAt(text: string, start: number, end: number): Span {
  return { start, end, credentials: [unquoted(text.slice(start, end))] };
}

export function wholeOf(text: string, credentials: string[] = []): Span {
  return { start: 0, end: text.length, credentials };
}

export function unquoted(text: string): string {
  return text.replace(/^\\?["']|\\?["'][,;]?$/g, '');
}

/** Like `matchAll`, without its copy of the pattern, which costs more than searching a short text. */
export function matchesOf(pattern: RegExp, text: string): RegExpExecArray[] {
  const matches = [];
  pattern.lastIndex = 0;
  for (let match = pattern.exec(text); match; match = pattern.exec(text)) matches.push(match);
  return matches;
}

/** Spans may overlap, and come in any order. */
export function hideSpans(text: string, spans: readonly Span[]): string {
  let [hidden, done] = ['', -1];
  for (const { start, end } of spans.toSorted((a, b) => a.start - b.start)) {
    if (start > done) hidden += text.slice(Math.max(done, 0), start) + REDACTED;
    done = Math.max(done, end);
  }
  return hidden + text.slice(Math.max(done, 0));
}
