import { expect, test } from 'vitest';
import { encryptionSettings } from '../../../terraboard-api/state/decrypt.js';
import { stateFixture } from '../../support/files.js';
import { documentOf } from '../../support/reading.js';

const PASSPHRASE = 'correct-horse-battery-staple';
const CUSTOM = { passphrases: PASSPHRASE, aad: ['1', '2', '3', '4'] };
const envelope = JSON.parse(String(stateFixture('encrypted-custom.tfstate')));
const opened = { kind: 'state', state: { resources: [{ type: 'terraform_data' }] } };

function open(content: unknown, settings?: object) {
  return documentOf(content, { encryption: settings && encryptionSettings.parse(settings) });
}

test("OpenTofu's defaults open with the passphrase", () => {
  expect(open(stateFixture('encrypted.tfstate'), { passphrases: [PASSPHRASE] })).toMatchObject(opened);
});

test('another hash, key length, alias and aad open with any one of the passphrases', () => {
  expect(open(envelope, { ...CUSTOM, passphrases: ['the-previous-one', PASSPHRASE] })).toMatchObject(opened);
});

test.each([
  ['no settings', {}, undefined, 'give its passphrase'],
  ['a wrong passphrase', {}, { ...CUSTOM, passphrases: 'the-previous-one' }, 'no passphrase opens it'],
  ['no aad', {}, { passphrases: PASSPHRASE }, 'encryption.aad'],
  ['too many iterations', {}, { ...CUSTOM, 'max-iterations': '1000' }, 'more than 1000 iterations'],
  ['a KMS', { meta: { 'key_provider.aws_kms.main': 'e30=' } }, undefined, 'the aws_kms key provider'],
  ['an unknown provider', { meta: { alias: 7 } }, CUSTOM, 'only pbkdf2'],
  ['a newer envelope', { encryption_version: 'v1' }, CUSTOM, 'upgrade Kabang'],
  ['cut data', { encrypted_data: 'AAAA' }, CUSTOM, 'cut off'],
  ['changed data', { encrypted_data: `A${envelope.encrypted_data.slice(1)}` }, CUSTOM, 'no passphrase opens it'],
  ['a changed serial', { serial: 99 }, CUSTOM, 'serial differs'],
])('with %s it is unreadable, and says why', (_, change, settings, reason) => {
  expect(open({ ...envelope, ...change }, settings)).toEqual({
    kind: 'unreadable',
    reason: expect.stringContaining(reason),
  });
});

test.each([{}, { passphrases: [] }, { passphrase: 'x' }, { passphrases: 'x', aad: [256] }])(
  '%j is refused',
  (settings) => {
    expect(encryptionSettings.safeParse(settings).success).toBe(false);
  },
);
