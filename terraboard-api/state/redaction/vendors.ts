// Vendors' tokens, by secretlint's rules. Its engine is asynchronous and made for files, so the rules are called directly.
import { createRequire } from 'node:module';
import { BUILT_IN } from './built-in.js';
import { credentialAt, type Span } from './spans.js';

interface Scanner {
  file(source: { content: string; filePath: string }): void;
}

interface Rule {
  meta: { id: string };
  create(context: object, options: object): Scanner;
}

/** Every token has a long run that is more than hexadecimal, or that mixes capitals and digits. */
const MAY_HOLD_TOKEN = /[G-Zg-z_][A-Za-z\d]{19}|[A-Z][\w-]{0,8}\d[\w-]{8}|[a-z][A-Z]{2}[\w-]{8}|xox/;

let scanners: Scanner[] | undefined;
let reported: [number, number][] = [];

/** Loaded when first needed, since many threads never meet a candidate. */
function loadScanners(): Scanner[] {
  const { rules } = createRequire(import.meta.url)(BUILT_IN.vendors.package) as { rules: Rule[] };
  const context = {
    createTranslator: () => () => '',
    report: ({ range }: { range: [number, number] }) => reported.push(range),
  };
  return rules
    .filter(({ meta }) => !BUILT_IN.vendors.without.some((name) => meta.id.endsWith(name)))
    .map((rule) => rule.create(context, {}));
}

export function vendorTokens(text: string): Span[] {
  if (!MAY_HOLD_TOKEN.test(text)) return [];
  reported = [];
  for (const scanner of (scanners ??= loadScanners())) scanner.file({ content: text, filePath: 'state' });
  return reported.map(([start, end]) => credentialAt(text, start, end));
}
