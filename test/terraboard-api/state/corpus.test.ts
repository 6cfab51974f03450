import { createRequire } from 'node:module';
import { describe, expect, test } from 'vitest';
import { BUILT_IN } from '../../../terraboard-api/state/redaction/built-in.js';
import { madeUp } from '../../support/made-up.js';
import { block, format4, stateOf } from '../../support/reading.js';
import * as innocent from '../../support/corpus/look-alikes.js';
import { ENCODINGS, RESOURCES, STRONG, TEXTS, TOKENS, WEAK } from '../../support/corpus/secrets.js';

const read = (type: string, attributes: object) => stateOf(format4([block(type, attributes)])).resources[0]!.attributes;

/** The bare copy goes only if the rule found exactly the secret, whatever the encoding. */
function expectHidden(text: string, secret: string) {
  for (const [how, encode] of Object.entries(ENCODINGS)) {
    const shown = read('any_thing', { text: encode(text), copy: secret });
    expect(shown.text, how).toContain('(sensitive)');
    expect(JSON.stringify(shown), how).not.toContain(secret);
  }
}

describe('hidden', () => {
  test.each(Object.entries(TOKENS))('a token of %s', (_, token) => expectHidden(`deploy with ${token} now`, token));

  test.each(TEXTS)('%j', (text) => {
    for (const password of [WEAK, STRONG]) expectHidden(text.replace('§', password), password);
  });

  test.each([
    'racadm -u root -p § getsysinfo',
    './register.sh acme_§',
    'govc ls -u admin:§@vc',
    'lftp -u "bob,§" host',
  ])('a generated argument, whatever the program: %s', (command) => {
    const secret = madeUp('argument', 24);
    const { text, id } = read('any_thing', { text: command.replace('§', secret), id: secret });
    expect([text, id]).toEqual([command.replace(/\w*§/, '(sensitive)'), secret]);
  });

  test('a list of keys', () => {
    expect(read('a_b', { routing_keys: [madeUp('routing', 32)] })).toEqual({ routing_keys: '(sensitive)' });
  });

  test.each(RESOURCES)('in %s, case %#', (type, attributes, secret) => {
    expect(JSON.stringify(read(type, attributes))).not.toContain(secret);
  });
});

describe('kept', () => {
  test.each(innocent.TEXTS)('%j', (text) => expect(read('any_thing', { text })).toEqual({ text }));

  test.each(innocent.RESOURCES)('%s, case %#', (type, attributes) =>
    expect(read(type, attributes)).toEqual(attributes),
  );
});

test("a new release of the vendors' rules changes the fingerprint, and so reaches what is stored", () => {
  const { dependencies } = createRequire(import.meta.url)('../../../package.json');
  expect(dependencies[BUILT_IN.vendors.package]).toBe(BUILT_IN.vendors.version);
});

test('a token is found after an archive of megabytes', () => {
  const archive = Buffer.alloc(4_500_000, 'f1e2d3', 'hex').toString('base64').replaceAll('8', 'A');
  const { text } = read('any_thing', { text: `${archive} ${TOKENS.GitHub}` });
  expect(text === `${archive} (sensitive)`).toBe(true);
});
