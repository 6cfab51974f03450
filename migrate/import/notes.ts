import { remembered } from '../../fleet/collections.js';
import { someOf } from '../../fleet/phrases.js';
import { scrubbed } from '../files/secrets.js';

/** What could not be carried over. A remark that holds for many hosts is made once. */
export class Notes {
  readonly #subjects = new Map<string, Set<string>>();

  add(remark: string, subject: string): void {
    remembered(this.#subjects, remark, () => new Set()).add(subject);
  }

  lines(): string[] {
    return [...this.#subjects].map(([remark, subjects]) => `${remark} (${someOf([...subjects], scrubbed)})`);
  }
}
