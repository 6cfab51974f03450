// Which names mean a secret.
import { BUILT_IN } from './built-in.js';

/** `pair-value` is the `value` of a name and value pair, which is secret if the name beside it is. */
export type NameVerdict = 'plain' | 'secret' | 'pair-value';

/** Map keys are users' text, so there is no end to them. */
const MAX_REMEMBERED = 50_000;
const MAX_NAME_LENGTH = 512;

const DESCRIPTORS = new Set(BUILT_IN.descriptors);
const NEIGHBOURS = new Set(BUILT_IN.neighbours);

/** `dbPassword`, `DB-PASSWORD` and `db.password2` all give `_db_password_…`, so whole words are found by substring. */
function wordsOf(name: string): string {
  const split = name.replace(/(?<=[a-z])(?=[A-Z\d])|(?<=[A-Z])(?=[A-Z][a-z]{2}|\d)|(?<=\d)(?=[A-Za-z])/g, '_');
  return `_${split}_`.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, '_');
}

const SECRET_WORDS = [...BUILT_IN.words.map(wordsOf), ...BUILT_IN.endings.map((ending) => `${ending}_`)];
const LAST_WORDS = BUILT_IN.lastWords.map(wordsOf);

function isBuiltIn(words: string): boolean {
  if (LAST_WORDS.some((word) => words.endsWith(word))) return true;
  return SECRET_WORDS.some((word) => {
    const at = words.lastIndexOf(word);
    if (at < 0) return false;
    const following = words.slice(at + word.length).split('_');
    return !NEIGHBOURS.has(following[0] ?? '') && !following.some((next) => DESCRIPTORS.has(next));
  });
}

export class Names {
  private readonly verdicts = new Map<string, NameVerdict>();
  private readonly added: string[];
  private readonly exempt: Set<string>;
  /** The first word of every rule: a name with none of them needs no splitting. */
  private readonly hint: RegExp;

  constructor(added: readonly string[], exempt: readonly string[]) {
    this.added = added.map(wordsOf);
    this.exempt = new Set([...BUILT_IN.exemptNames, ...exempt].map(wordsOf));
    const firstWords = [...SECRET_WORDS, ...LAST_WORDS, ...this.added].map((words) => words.split('_').find(Boolean));
    this.hint = new RegExp(firstWords.join('|'));
  }

  isSecret(name: unknown): boolean {
    return typeof name === 'string' && this.verdict(name) === 'secret';
  }

  verdict(name: string): NameVerdict {
    const known = this.verdicts.get(name);
    if (known) return known;
    if (name.length > MAX_NAME_LENGTH) return this.judge(name.slice(-MAX_NAME_LENGTH));
    if (this.verdicts.size >= MAX_REMEMBERED) this.verdicts.clear();
    const verdict = this.judge(name);
    // A name cut from a longer text would keep all of that text alive; the clone does not.
    this.verdicts.set(structuredClone(name), verdict);
    return verdict;
  }

  private judge(name: string): NameVerdict {
    if (this.hint.test(name.toLowerCase()) && this.meansSecret(name)) return 'secret';
    return /(?:^|\.)[vV]alue$/.test(name) ? 'pair-value' : 'plain';
  }

  /** A dotted name is a flat path, whose every step counts, or one name such as `api.key`. */
  private meansSecret(name: string): boolean {
    const isFlatCount = /\.[#%]$/.test(name);
    if (isFlatCount || this.exempt.has(wordsOf(name))) return false;
    const steps = name.split('.').filter((step) => !/^\d+$/.test(step));
    const judged = steps.map(wordsOf).filter((words) => !this.exempt.has(words));
    const whole = wordsOf(judged.join(''));
    return this.added.some((words) => whole.includes(words)) || [whole, ...judged].some(isBuiltIn);
  }
}
