// What the rules have hidden in one state or plan, and which of it is a secret wherever else it stands.
import { REDACTED } from '../../../core/model/formats.js';
import { isDynamic } from '../../../core/model/dynamic.js';
import { ExactNumber, isContainer } from '../json.js';
import { unescaped } from './encoded.js';
import { jsonIn } from './json-text.js';
import { isPlaceholder, isPublic, looksGenerated } from './looks.js';
import type { Subject } from './marks.js';
import type { Names } from './names.js';
import { MIN_LENGTH, searchFor, sieveFor, type Search, type Sieve } from './search.js';
import { shownNames, type ShownNames } from './shown-names.js';
import { hideSpans, wholeOf, type Span } from './spans.js';
import { secretsIn, secretWords } from './text.js';

/**
 * Why a value was hidden, from the weakest reason to the strongest. A `member` only shares a hidden value with others,
 * as in a map of settings. An `output` is sensitive, as Terraform demands of whatever is derived from a secret. What is
 * `marked` may be any setting, since providers mark all that comes from a parameter store. A `credential` has the name or
 * the shape of one.
 */
export type Evidence = 'member' | 'output' | 'marked' | 'credential';

const STRENGTH = { member: 0, output: 1, marked: 2, credential: 3 };
const WORDS = /^[A-Z]?[a-z]+(?:[ ._-][A-Z]?[a-z]+){0,8}$|^[A-Z]+$/;
/** Short host names such as `krs1p2w03` look generated, too. */
const SHORT_NAME = /^[a-z\d._-]{1,15}$/;
/** What people choose when a policy asks for both cases and a digit: `Winter2024`. */
const CHOSEN = /^(?=.*[A-Z])(?=.*[a-z])(?=.*\d)[A-Za-z\d@]+$/;
const MAX_NAME_LENGTH = 253;
const LETTER_OR_DIGIT = /[A-Za-z\d]/;
const MAY_BE_ESCAPED = /[%\\&+]/;

/** The lower-case name, such as a host's, that a stretch of a text is part of. */
function nameAround(text: string, start: number, end: number): string {
  const before = text
    .slice(Math.max(0, start - MAX_NAME_LENGTH), start)
    .split(/[^\w.-]/)
    .at(-1);
  const after = /^[\w.-]*/.exec(text.slice(end, end + MAX_NAME_LENGTH))?.[0];
  const name = `${before}${text.slice(start, end)}${after}`;
  return (before || after) && !/[^a-z\d._-]/.test(name) ? name : '';
}

export class Secrets {
  private readonly hidden = new Map<string, Evidence>();
  private sieve: Sieve | undefined;
  private shown: ShownNames | undefined;
  private chosen: { search: Search; generated: Map<string, boolean> } | undefined;

  constructor(
    private readonly names: Names,
    private readonly subjects: () => Iterable<Subject>,
  ) {}

  /** Takes a value that is being hidden, and the name that it stands under. */
  learn(value: unknown, name: string, evidence: Evidence, depth = 0): void {
    if (isDynamic(value)) return this.learn(value.value, name, evidence, depth);
    if (Array.isArray(value)) {
      for (const words of secretWords(value, this.names)?.values() ?? []) this.addCredentials(words);
      const isNamed = this.names.isSecret(name);
      for (const item of value) this.learn(item, name, isNamed ? 'credential' : 'member', depth);
    } else if (isContainer(value)) {
      // Tags are public, though they travel in a hidden value, as in an output of a whole machine.
      const isTags = this.names.verdict(name).kind === 'tags';
      for (const key in value) {
        if (this.names.hidesMember(value, key)) this.learn(value[key], key, 'credential', depth);
        else this.learn(value[key], isTags ? 'name' : key, 'member', depth);
      }
    } else if (typeof value === 'string') this.learnText(value, name, evidence, depth);
    else if (typeof value === 'number' || value instanceof ExactNumber) {
      // Short numbers are sizes and time limits far more often than they are secrets.
      if (String(value).length >= 8 || !this.names.isSecret(name)) this.add(String(value), evidence);
    }
  }

  addCredentials(credentials: readonly string[]): void {
    for (const text of credentials) for (const form of [text, unescaped(text)]) this.add(form, 'credential');
  }

  /** Call it when all is learned. With `onlyCertain`, it finds only credentials that look generated. */
  copiesIn(text: string, onlyCertain = false): Span[] {
    if (text.length < (this.sieve ??= sieveFor(this.hidden.keys())).shortest) return [];
    const spans = this.search(text, onlyCertain);
    if (!MAY_BE_ESCAPED.test(text)) return spans;
    const rest = hideSpans(text, spans);
    // In a query, a plus is a space.
    const forms = [unescaped(rest), unescaped(rest.replaceAll('+', ' '))];
    return forms.some((form) => form !== rest && this.search(form, onlyCertain).length > 0) ? [wholeOf(text)] : spans;
  }

  recurIn(texts: readonly string[]): boolean {
    const { shortest } = (this.sieve ??= sieveFor(this.hidden.keys()));
    for (const text of texts) if (text.length >= shortest && this.copiesIn(text).length > 0) return true;
    return false;
  }

  isCopy(text: string): boolean {
    return this.hidden.has(text.trim()) && this.copiesIn(text.trim()).length > 0;
  }

  private learnText(text: string, name: string, evidence: Evidence, depth: number): void {
    if (text.length < MIN_LENGTH) return;
    const isName = this.names.verdict(name).kind === 'name';
    if (!isName || (STRENGTH[evidence] >= STRENGTH.marked && looksGenerated(text))) this.add(text, evidence);
    const json = depth < 4 ? jsonIn(text) : undefined;
    if (isContainer(json)) return this.learn(json, name, 'member', depth + 1);
    // What a value holds in base64 is as secret as the value.
    const copiesIn = (inner: string): Span[] => (inner !== text && this.add(inner, evidence), []);
    for (const span of secretsIn(text, { names: this.names, byName: true, copiesIn })) {
      this.addCredentials(span.credentials);
    }
  }

  private add(written: string, evidence: Evidence): void {
    const text = written.trim();
    if (text.length < MIN_LENGTH || text === REDACTED) return;
    if (evidence === 'marked' && !SHORT_NAME.test(text) && (CHOSEN.test(text) || looksGenerated(text))) {
      evidence = 'credential';
    }
    const known = this.hidden.get(text);
    if (!known || STRENGTH[known] < STRENGTH[evidence]) this.hidden.set(text, evidence);
  }

  private search(text: string, onlyCertain: boolean): Span[] {
    if ((this.sieve?.next(text) ?? -1) < 0) return [];
    const { search, generated } = (this.chosen ??= this.choose());
    const counts = (secret: string, start: number): boolean => {
      if (generated.get(secret)) return !onlyCertain || this.hidden.get(secret) === 'credential';
      // A password such as `postgres` must not take the word out of every image and URL.
      if (onlyCertain || /^[A-Za-z]{1,12}$/.test(secret)) return !onlyCertain && secret === text;
      const end = start + secret.length;
      if (LETTER_OR_DIGIT.test(`${text[start - 1] ?? ''}${text[end] ?? ''}`)) return false;
      const name = nameAround(text, start, end);
      return !name || !(this.isShown('names', name) || this.isShown('tags', name));
    };
    if (generated.has(text) && counts(text, 0)) return [wholeOf(text)];
    return search(text, counts);
  }

  /** Most secrets are judged without this, which takes a while the first time. */
  private isShown(among: keyof ShownNames, text: string): boolean {
    return (this.shown ??= shownNames(this.subjects(), this.names))[among].has(text);
  }

  /** Hiding a label's `production` or a machine's address would give wrong answers, so the plainer a value, the more it takes. */
  private isSecretElsewhere(text: string, evidence: Evidence, isGenerated: boolean): boolean {
    const isPhrase = WORDS.test(text) && text.split(evidence === 'credential' ? /[ ._-]/ : ' ', 3).length === 3;
    if (evidence === 'credential') {
      if (isGenerated || !(WORDS.test(text) || SHORT_NAME.test(text))) return true;
      return !this.isShown('names', text) && (isPhrase || /\d/.test(text) || !this.isShown('tags', text));
    }
    const isSuspect =
      isGenerated ||
      CHOSEN.test(text) ||
      evidence === 'marked' ||
      (evidence === 'output' && /\d/.test(text)) ||
      this.names.isSecret(text);
    return isSuspect && !this.isShown('names', text) && (isGenerated || isPhrase || !this.isShown('tags', text));
  }

  private choose(): NonNullable<Secrets['chosen']> {
    const generated = new Map<string, boolean>();
    for (const [text, evidence] of this.hidden) {
      if (isPublic(text) || isPlaceholder(text) || REDACTED.includes(text)) continue;
      const isGenerated = looksGenerated(text);
      if (this.isSecretElsewhere(text, evidence, isGenerated)) generated.set(text, isGenerated);
    }
    this.sieve = sieveFor(generated.keys());
    return { search: searchFor([...generated.keys()], this.sieve), generated };
  }
}
