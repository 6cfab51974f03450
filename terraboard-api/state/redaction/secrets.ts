// What the rules have hidden in one state or plan, and which of it is a secret wherever else it stands.
import { REDACTED } from '../../../core/model/formats.js';
import { isDynamic } from '../dynamic.js';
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
 * as in a map of settings. An `output` is sensitive, as Terraform demands of whatever is derived from a secret. A
 * `credential` was marked by itself, or has the name or the shape of one.
 */
export type Evidence = 'member' | 'output' | 'credential';

const STRENGTH = { member: 0, output: 1, credential: 2 };
const WORDS = /^[A-Z]?[a-z]+(?:[ ._-][A-Z]?[a-z]+){0,8}$|^[A-Z]+$/;
const LETTER_OR_DIGIT = /[A-Za-z\d]/;
const MAY_BE_ESCAPED = /[%\\&+]/;

export class Secrets {
  private readonly hidden = new Map<string, Evidence>();
  private sieve: Sieve | undefined;
  private chosen: { search: Search; generated: Map<string, boolean> } | undefined;

  constructor(
    private readonly names: Names,
    private readonly subjects: readonly Subject[],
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
    if (!isName || (evidence === 'credential' && looksGenerated(text))) this.add(text, evidence);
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
    const known = this.hidden.get(text);
    if (!known || STRENGTH[known] < STRENGTH[evidence]) this.hidden.set(text, evidence);
  }

  private search(text: string, onlyCertain: boolean): Span[] {
    if (!this.sieve?.passes(text)) return [];
    const { search, generated } = (this.chosen ??= this.choose());
    const counts = (secret: string, start: number): boolean => {
      if (generated.get(secret)) return !onlyCertain || this.hidden.get(secret) === 'credential';
      // A password such as `postgres` must not take the word out of every image and URL.
      if (onlyCertain || /^[A-Za-z]{1,12}$/.test(secret)) return !onlyCertain && secret === text;
      return !LETTER_OR_DIGIT.test(`${text[start - 1] ?? ''}${text[start + secret.length] ?? ''}`);
    };
    if (generated.has(text) && counts(text, 0)) return [wholeOf(text)];
    return search(text, counts);
  }

  /** Hiding a label's `production` or a machine's address would give wrong answers, so the plainer a value, the more it takes. */
  private choose(): NonNullable<Secrets['chosen']> {
    // Most secrets are judged without these, which take a while to gather.
    let shown: ShownNames | undefined;
    const isName = (text: string): boolean => (shown ??= shownNames(this.subjects, this.names)).names.has(text);
    const isTag = (text: string): boolean => (shown ??= shownNames(this.subjects, this.names)).tags.has(text);

    const generated = new Map<string, boolean>();
    for (const [text, evidence] of this.hidden) {
      if (isPublic(text) || isPlaceholder(text) || REDACTED.includes(text)) continue;
      const isGenerated = looksGenerated(text);
      let isSecret: boolean;
      if (evidence === 'credential') {
        const isFewWords = text.split(/[ ._-]/, 3).length < 3;
        isSecret = isGenerated || !WORDS.test(text) || !(isName(text) || (isFewWords && isTag(text)));
      } else if (isGenerated || this.names.isSecret(text)) isSecret = !isName(text);
      else isSecret = evidence === 'output' && /\d/.test(text) && !isName(text) && !isTag(text);
      if (isSecret) generated.set(text, isGenerated);
    }
    this.sieve = sieveFor(generated.keys());
    return { search: searchFor([...generated.keys()]), generated };
  }
}
