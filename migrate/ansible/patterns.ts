// A host pattern such as `web[01:20:2].example.com:2222`.
import { canonicalIp } from '../../core/model/formats.js';
import { refuse } from '../files/yaml-tree.js';

const MAX_PATTERN_HOSTS = 100_000;
const MAX_PATTERN_LENGTH = 512;

const LETTERS = 'abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ';
const RANGE = /\[(?:[a-z]:[a-z]|\d+:\d+)(?::\d+)?\]/gi;

interface Range {
  readonly count: number;
  readonly at: (index: number) => string;
}

function isAddress(pattern: string): boolean {
  const sample = pattern.replace(RANGE, '0');
  return !!canonicalIp(sample) || sample.split('.').every((label) => /^(?!-)[\p{L}\p{N}_-]+(?<![_-])$/u.test(label));
}

/** Ansible takes the port off only if what is left looks like an address. */
function splitPort(pattern: string): [hosts: string, port?: string] {
  const [, hosts, port] = /^\[(.+)\]:(\d+)$/.exec(pattern) ?? /^((?:[^:[\]]|\[[^\]]*\])*):(\d+)$/.exec(pattern) ?? [];
  return hosts && isAddress(hosts) ? [hosts, String(Number(port))] : [pattern];
}

function readRange(bounds: string, place: string): Range {
  const [first, end = '', stride = '1', ...rest] = bounds.split(':');
  const begin = first || '0';
  if (!end || rest.length > 0) refuse(place, 'a range is [begin:end] or [begin:end:step], such as web[01:03]');
  const step = /^\d{1,15}$/.test(stride) ? Number(stride) : 0;
  if (step === 0) refuse(place, "a range's step must be a whole number above 0");

  const isAlphabetic = /^[a-z]:[a-z]$/i.test(`${begin}:${end}`);
  if (!isAlphabetic && !/^\d{1,15}:\d{1,15}$/.test(`${begin}:${end}`)) {
    refuse(place, 'a range runs between two letters, or two numbers of at most 15 digits');
  }
  const width = /^0./.test(begin) ? begin.length : 0;
  if (width > 0 && width !== end.length) refuse(place, 'a padded range needs ends of equal length, such as [001:100]');
  const [from, to] = isAlphabetic ? [LETTERS.indexOf(begin), LETTERS.indexOf(end)] : [Number(begin), Number(end)];
  // Ansible takes [9:1] for no hosts, and says nothing.
  if (from > to) refuse(place, 'this range ends before it begins, so it names no host; swap its ends');
  const spell = (value: number): string => (isAlphabetic ? LETTERS.charAt(value) : String(value).padStart(width, '0'));
  return { count: Math.floor((to - from) / step) + 1, at: (index) => spell(from + index * step) };
}

/** Counts before it expands, so a huge range is refused at once. */
export function expandPattern(pattern: string, place: string): { names: string[]; port: string | undefined } {
  if (pattern === '') refuse(place, 'a host has no name');
  if (pattern.length > MAX_PATTERN_LENGTH)
    refuse(place, `a host's name is longer than ${MAX_PATTERN_LENGTH} characters`);
  const [hosts, port] = splitPort(pattern);
  const parts = hosts.split(/\[([^[\]]*)\]/).map((part, at): Range => {
    if (at % 2 === 1) return readRange(part, place);
    return part.includes('[') ? refuse(place, 'a "[" is not closed') : { count: 1, at: () => part };
  });
  if (parts.reduce((product, { count }) => product * count, 1) > MAX_PATTERN_HOSTS) {
    refuse(place, `this pattern names more than ${MAX_PATTERN_HOSTS} hosts; narrow its ranges`);
  }
  let names = [''];
  for (const { count, at } of parts) {
    names = names.flatMap((head) => Array.from({ length: count }, (_, index) => head + at(index)));
  }
  return { names, port };
}
