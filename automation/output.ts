// A run's output as it is kept: redacted, and with its middle left out if it is long.
import { REDACTED } from '../core/model/formats.js';

const HEAD_CHARACTERS = 64 * 1024;
const TAIL_CHARACTERS = 192 * 1024;
const LONGEST_LINE = 16 * 1024;
const GAP = '[… output left out …]';
const KEY_BEGINS = /-----BEGIN [A-Z0-9 ]*PRIVATE KEY/;
const KEY_ENDS = /-----END [A-Z0-9 ]*PRIVATE KEY/;
/** What the lines of a key look like, also where Ansible prints them as a list. */
const KEY_LINE = /^[\s"',+-]*(?:[\w+/=]*|[\w-]+: \S+)[\s"',]*$/;

export type Redact = (text: string) => string;

/** Adds a runner's own secrets to the server's rules. */
export function masking(secrets: readonly string[], redact: Redact): Redact {
  const forms = secrets.flatMap((secret) => [JSON.stringify(secret).slice(1, -1), ...secret.split('\n')]);
  const texts = forms.filter((form) => form.length > 3).sort((a, b) => b.length - a.length);
  return (text) => redact(texts.reduce((masked, secret) => masked.replaceAll(secret, REDACTED), text));
}

/** It cuts only between lines, since half a secret would not be recognised. */
export class Output {
  private readonly head: string[] = [];
  private readonly tail: string[] = [];
  private readonly size = { head: 0, tail: 0 };
  private hasGap = false;
  private partial = '';
  private inKey = false;
  /** The lines of the last `text`, so that each is redacted once. */
  private redacted = new Map<string, string>();
  /** Whether `text` would give more than it last did. */
  hasGrown = false;

  constructor(private readonly redact: Redact) {}

  add(text: string): void {
    const lines = (this.partial + text).split('\n');
    this.partial = (lines.pop() as string).slice(0, LONGEST_LINE + 1);
    for (const line of lines) this.addLine(line);
  }

  /** A line that has not ended is left out, until the output has. */
  text(hasEnded: boolean): string {
    if (hasEnded && this.partial) this.add('\n');
    this.hasGrown = false;
    const lines = [...this.head, ...(this.hasGap ? [GAP] : []), ...this.tail];
    const { redacted: earlier } = this;
    this.redacted = new Map([...new Set(lines)].map((line) => [line, earlier.get(line) ?? this.redact(line)]));
    return lines.map((line) => `${this.redacted.get(line)}\n`).join('');
  }

  private addLine(given: string): void {
    const isKey = this.inKey && (KEY_LINE.test(given.slice(0, 200)) || KEY_ENDS.test(given));
    const begins = KEY_BEGINS.test(given);
    this.inKey = (isKey || begins) && !KEY_ENDS.test(given);
    if (isKey) return;
    const line = begins ? REDACTED : given.length > LONGEST_LINE ? GAP : given;
    const part = this.size.head < HEAD_CHARACTERS ? 'head' : 'tail';
    this[part].push(line);
    this.size[part] += line.length + 1;
    this.hasGrown = true;
    while (this.size.tail > TAIL_CHARACTERS) {
      this.size.tail -= (this.tail.shift() as string).length + 1;
      this.hasGap = true;
    }
  }
}

/** A whole text, such as an error, under the same rules. */
export function keptText(text: string, redact: Redact): string {
  const output = new Output(redact);
  output.add(text);
  return output.text(true).trimEnd();
}
