// Passwords on command lines.
import { BUILT_IN } from './built-in.js';
import { base64Runs } from './encoded.js';
import { isPlaceholder, isPublic, looksGenerated } from './looks.js';
import type { Names } from './names.js';
import { credentialAt, matchesOf, unquoted, type Span } from './spans.js';

const FLAG_NAME = String.raw`--?[A-Za-z][\w.-]{1,127}`;
/** Between the items of a YAML list, the quoted words of a list, or the words of a command. */
const BETWEEN_WORDS = String.raw`["']?\r?\n[ \t]{0,128}-[ \t]{1,32}|\\?["'],\s{0,128}|(?:\\?["'])?(?:[ \t]|\\\r?\n){1,64}`;
/** Another flag, or the end of the command. */
const NO_ARGUMENT = String.raw`\\?["']?-|\\?\s|[|&;<>=]|$`;
const FLAG_WITH_ARGUMENT = new RegExp(`(?<![^\\s"'])(${FLAG_NAME})(?:${BETWEEN_WORDS})(?!${NO_ARGUMENT})`, 'g');
const BEFORE_ARGUMENT = new RegExp(`(?:${BETWEEN_WORDS})(?!${NO_ARGUMENT})|=|(?![\\s;]|["'](?:[\\s,\\]]|$)|$)`, 'y');
const ARGUMENT = /(?:"[^"]{0,4096}"|'[^']{0,4096}'|[^\s"']+|["']){1,256}\S*/y;

const PROGRAMS = BUILT_IN.passwordFlags.map(({ programs, ...rest }) => ({
  name: new RegExp(`^(?:${programs})$`),
  ...rest,
}));
const PROGRAM = String.raw`(?<![\w.-])(?:${BUILT_IN.passwordFlags.map(({ programs }) => programs).join('|')})(?=(?:\.exe)?["'\s])`;
const ANY_PROGRAM = new RegExp(PROGRAM);
/** A program, a flag, a quote, or the end of a command. */
const EVENT = new RegExp(
  String.raw`(${PROGRAM})|(?<=[\s"'])(--[a-z-]{1,32}|-[A-Za-z])|(["'])|&&|[|;]|(?<!\\\r?)\n(?![ \t]{0,128}- )`,
  'g',
);
const PORTS = /^(?:\d{1,5}|[\d.:]*:\d{1,5}(?:\/\w+)?)$/;

/** A line with a flag or a script. */
const COMMAND = /[ \t]["']?--?[A-Za-z]|\.(?:sh|ps1|py|exe)[ \t]/;
/** A long word that is no path, file or public key. */
const LONG_WORD = /(?<=[ \t"':,])(?!-|AAAA|sha\d+-)[\w.~-]{20,512}(?<!\.[a-z]{2,8})(?=["']?(?:[\s;@]|$))/g;
const WORD_BEFORE = /([\w.-]*)[ \t"':,]*$/;

function isMixedAtRandom(run: string): boolean {
  return /[a-z]/.test(run) && /[A-Z]/.test(run) && looksGenerated(run);
}

function argumentAt(text: string, start: number): string {
  ARGUMENT.lastIndex = start;
  return ARGUMENT.exec(text)?.[0] ?? '';
}

/** Such as `--password x` or `-ApiKey 'x y'`. */
export function namedArguments(text: string, names: Names): Span[] {
  const spans: Span[] = [];
  let done = 0;
  for (const { 0: match, 1: flag = '', index } of matchesOf(FLAG_WITH_ARGUMENT, text)) {
    const { kind } = names.verdict(flag);
    if (kind !== 'secret' && (kind !== 'key' || index < done)) continue;
    // A closing quote was taken for an opening one, so where later words begin and end is unknown.
    if (index < done) return [...spans, { start: done, end: text.length, credentials: [] }];
    const start = index + match.length;
    const value = argumentAt(text, start);
    if (/^(?:true|false|""|'')$/.test(value) || !names.hides(flag, unquoted(value))) continue;
    spans.push(credentialAt(text, start, (done = start + value.length)));
  }
  return spans;
}

/** Such as `mysql -px` or `curl -u user:x`: only the program says that the flag takes a password. */
export function programArguments(text: string): Span[] {
  if (!ANY_PROGRAM.test(text)) return [];
  const spans: Span[] = [];
  let program: (typeof PROGRAMS)[number] | undefined;
  let [inQuotes, done] = [false, 0];
  for (const { 1: name, 2: flag, 3: quote, index } of matchesOf(EVENT, text)) {
    if (index < done) continue;
    if (quote) inQuotes = !inQuotes;
    else if (name && !program) [program, inQuotes] = [PROGRAMS.find((each) => each.name.test(name)), false];
    else if (!name && !flag && (!inQuotes || text[index] === '\n')) program = undefined;
    if (!flag || !program?.flags.includes(flag)) continue;

    BEFORE_ARGUMENT.lastIndex = index + flag.length;
    if (!BEFORE_ARGUMENT.test(text)) continue;
    const start = BEFORE_ARGUMENT.lastIndex;
    const value = argumentAt(text, start);
    done = start + value.length;
    const skipped = program.after ? value.indexOf(program.after) + 1 : 0;
    const span = credentialAt(text, start + skipped, done);
    const [password = ''] = span.credentials;
    const isPorts = !program.after && start > index + flag.length && PORTS.test(password);
    if ((skipped > 0 || !program.after) && password && !isPorts && !isPlaceholder(password)) spans.push(span);
    // What follows may be another program's, as in `sshpass -p x ssh -p 22`.
    if (!program.after) program = undefined;
  }
  return spans;
}

/**
 * The tokens of any vendor, given to any program. Digests and most ids are in one case, so only mixed case counts. It
 * may still be an id, so its copies stay.
 */
export function generatedArguments(text: string, names: Names): Span[] {
  if (!COMMAND.test(text)) return [];
  return matchesOf(/[^\n]+/g, text).flatMap(({ 0: line, index: lineStart }) =>
    (COMMAND.test(line) ? matchesOf(LONG_WORD, line) : []).flatMap(({ 0: word, index }) => {
      const isMixed = (word.match(/[A-Za-z\d]{16,}/g) ?? []).some(isMixedAtRandom);
      if (!isMixed || isPublic(word) || base64Runs(word, false).length > 0) return [];
      const before = WORD_BEFORE.exec(line.slice(Math.max(0, index - 64), index))?.[1] ?? '';
      if (names.verdict(before).kind === 'name' || /public|pubkey/i.test(before)) return [];
      return [{ start: lineStart + index, end: lineStart + index + word.length, credentials: [] }];
    }),
  );
}
