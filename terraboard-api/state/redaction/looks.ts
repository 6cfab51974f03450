// What a value is, going by its text alone.
import { canonicalIp, REDACTED } from '../../../core/model/formats.js';

const UUID = /\b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b/gi;
const CLOUD_ID = /\b(?:[a-z]{1,8}-[0-9a-f]{17}|(?:i|ami|vpc|subnet|sg|vol)-[0-9a-f]{8})\b/g;
const RESOURCE_PATH = /^(?:arn:[a-z-]+:|\/subscriptions\/|(?:projects|organizations)\/|ocid1\.)\S+$/;
const HOST_NAME =
  /^(?:(?:[a-z\d_-]{1,63}|(?=[\d_-]*[A-Z])[A-Z\d_-]{1,63})\.){2,16}(?:[a-z]{2,24}|[A-Z]{2,24})\.?(?::\d{1,5})?$/;
const PUBLIC_KEY = /^\s*(?:(?:ssh|ecdsa|sk)-[\w@.-]+ AAAA|-----BEGIN [A-Z ]{0,16}(?:PUBLIC KEY|CERTIFICATE))/;
const PLACEHOLDER = /^(?:\$\{[\w.:-]+\}|\$\([a-z]+\)?|\$[A-Z][A-Z_]+|%[A-Z_]+%|\{\{[\w .]*(?:\}\})?|<[\w -]+>|\*+)$/;

/** Symbols that passwords have and names do not. */
const SYMBOL = /[!#$%^&*()?~<>[\]{}|\\+;]/;
/** A stretch of one kind: a word, capitals or digits. */
const STRETCH = /[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+/g;
/** Enough to tell by, however long the text. */
const SAMPLE = 1024;

/** Stands for a secret that is kept elsewhere, as `${password}` does. */
export function isPlaceholder(text: string): boolean {
  return text === REDACTED || PLACEHOLDER.test(text);
}

export function isPublicKey(text: string): boolean {
  return PUBLIC_KEY.test(text);
}

/** An address, a full host name, a cloud's id or a public key: never a credential, wherever it was found. */
export function isPublic(text: string): boolean {
  if (RESOURCE_PATH.test(text) || HOST_NAME.test(text) || isPublicKey(text)) return true;
  const address = text.replace(/\/\d{1,3}$|(?<=\.\d{1,3}):\d{1,5}$/, '');
  return canonicalIp(address) !== undefined || text.replace(CLOUD_ID, '') === '';
}

/** People write long stretches of one kind of character, with vowels in them; a generator does not. */
function isRandom(piece: string): boolean {
  const stretches = piece.match(STRETCH)?.length ?? 0;
  const isMixedCase = /[a-z]/.test(piece) && /.[A-Z]/.test(piece);
  if (stretches >= (isMixedCase ? 3 : 5) && piece.length / stretches < 3) return true;
  return piece.length >= 16 && /[^aeiouy]{7}/i.test(piece) && /\D/.test(piece);
}

/** Whether it is more than words, numbers and ids. */
export function looksGenerated(text: string): boolean {
  const sample = text.slice(0, SAMPLE).replace(UUID, '').replace(CLOUD_ID, '');
  if (SYMBOL.test(sample) && !/\s|:\/\//.test(sample)) return true;
  return (sample.match(/[A-Za-z\d]{6}[A-Za-z\d]*/g) ?? []).some(isRandom);
}

/** For a name such as `STRIPE_KEY`, which could as well hold the name of a file, a column or a tag. */
export function looksLikeKey(text: string): boolean {
  // Short codes in capitals are those of projects and cost centres.
  if (text.length < (/[a-z]/.test(text) ? 12 : 16)) return false;
  if (/\s|:\/\/|\$\{|=[^=]/.test(text) || isPublic(text) || isPlaceholder(text)) return false;
  const isFile = /\.[a-z]{2,8}$/.test(text) || (text.includes('/') && !/[A-Z]/.test(text));
  return !isFile && (looksGenerated(text) || text.replace(UUID, '') === '');
}
