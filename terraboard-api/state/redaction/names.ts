// Which names mean a secret.
import { saysSecret, wordsOf } from '../../../core/model/secret-names.js';
import type { JsonObject } from '../json.js';
import { BUILT_IN } from './built-in.js';
import { looksGenerated, looksLikeKey } from './looks.js';

export interface Verdict {
  /**
   * A `key` is secret if its value looks like one. A `pair-value` is the `value` of a name and value pair, and is judged
   * by the name beside it. A `name` holds what something is called, or where it is.
   */
  readonly kind: 'plain' | 'secret' | 'key' | 'pair-value' | 'name' | 'tags';
  /** Whether it is no ordinary name, and may itself be a secret, as a map's key can. */
  readonly isOdd: boolean;
}

/** Map keys are users' text, so there is no end to them. */
const MAX_REMEMBERED = 50_000;
const MAX_NAME_LENGTH = 512;

const PUBLIC_KEY_WORDS = BUILT_IN.publicKeyWords.map(wordsOf);
const KEY_NAME = new RegExp(`(?:${BUILT_IN.keyWords.join('|')})_(?:\\d+_)?$`);
const NAME_NAME = new RegExp(`(?:${BUILT_IN.nameWords.map(wordsOf).join('|')})(?:\\d+_)?$`);
const TAGS_NAME = new RegExp(`^(?:${BUILT_IN.tagWords.join('|')})(?:\\.|$)`);
const PAIR_NAMES = ['name', 'key', 'Name', 'Key'];

export class Names {
  private readonly verdicts = new Map<string, Verdict>();
  private readonly added: string[];
  private readonly exempt: Set<string>;
  /** The first word of every rule: a name with none of them needs no splitting. */
  private readonly hint: RegExp;

  constructor(added: readonly string[], exempt: readonly string[]) {
    this.added = added.map(wordsOf);
    this.exempt = new Set([...BUILT_IN.exemptNames, ...exempt].map(wordsOf));
    const firstWords = [...BUILT_IN.words, ...BUILT_IN.endings, ...BUILT_IN.lastWords, ...added].map((name) =>
      wordsOf(name).split('_').find(Boolean),
    );
    this.hint = new RegExp([...firstWords, ...BUILT_IN.keyWords].join('|'), 'iu');
  }

  isSecret(name: unknown): boolean {
    return typeof name === 'string' && this.verdict(name).kind === 'secret';
  }

  /** Whether a text may hold a name that means a secret. */
  mayBeIn(text: string): boolean {
    return this.hint.test(text);
  }

  hides(name: unknown, value: unknown): boolean {
    const kind = typeof name === 'string' && this.verdict(name).kind;
    if (kind !== 'key') return kind === 'secret';
    return [value].flat().some((item) => typeof item === 'string' && looksLikeKey(item));
  }

  hidesMember(holder: JsonObject, key: string): boolean {
    if (this.verdict(key).kind !== 'pair-value') return this.hides(key, holder[key]);
    const prefix = key.slice(0, -'value'.length);
    return PAIR_NAMES.some((name) => this.hides(holder[prefix + name], holder[key]));
  }

  verdict(name: string): Verdict {
    const known = this.verdicts.get(name);
    if (known) return known;
    if (name.length > MAX_NAME_LENGTH) return { kind: this.judge(name.slice(-MAX_NAME_LENGTH)), isOdd: true };
    if (this.verdicts.size >= MAX_REMEMBERED) this.verdicts.clear();
    const verdict = {
      kind: this.judge(name),
      isOdd: /[@=\s]|\w{32}/.test(name) || looksGenerated(name.replace(/\.[#%]$/, '')),
    };
    // A name cut from a longer text would keep all of that text alive; the clone does not.
    this.verdicts.set(structuredClone(name), verdict);
    return verdict;
  }

  private judge(name: string): Verdict['kind'] {
    const isHinted = this.mayBeIn(name);
    if (isHinted && this.meansSecret(name)) return 'secret';
    if (/(?:^|\.)[vV]alue$/.test(name)) return 'pair-value';
    const words = wordsOf(name);
    const isKey = isHinted && KEY_NAME.test(words) && !this.exempt.has(words);
    if (isKey && !PUBLIC_KEY_WORDS.some((word) => words.includes(word))) return 'key';
    if (TAGS_NAME.test(name)) return 'tags';
    return NAME_NAME.test(words) ? 'name' : 'plain';
  }

  /** A dotted name is a flat path, whose every step counts, or one name such as `api.key`. */
  private meansSecret(name: string): boolean {
    const isFlatCount = /\.[#%]$/.test(name);
    if (isFlatCount || this.exempt.has(wordsOf(name))) return false;
    const steps = name.split('.').filter((step) => !/^\d+$/.test(step));
    const judged = steps.map(wordsOf).filter((words) => !this.exempt.has(words));
    const whole = wordsOf(judged.join(''));
    return this.added.some((words) => whole.includes(words)) || [whole, ...judged].some(saysSecret);
  }
}
