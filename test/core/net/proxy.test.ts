import { BlockList } from 'node:net';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { proxyFor } from '../../../core/net/proxy.js';

const PROXY = 'http://proxy.example:3128';

function isDirect(url: string, exempt: string) {
  return proxyFor(new URL(url), { HTTP_PROXY: PROXY, HTTPS_PROXY: PROXY, NO_PROXY: exempt }) === undefined;
}

it('takes the variable of the scheme, in either case, with or without its own scheme', () => {
  expect(proxyFor(new URL('https://s3.example'), { https_proxy: 'proxy.example:3128' })).toBe(PROXY);
  expect(proxyFor(new URL('http://s3.example'), { HTTPS_PROXY: PROXY })).toBeUndefined();
});

it.each([
  ['https://s3.bank.example', '', false],
  ['https://s3.bank.example', '*', true],
  ['https://s3.bank.example', 'other.example, Bank.Example', true],
  ['https://s3.bank.example', '.bank.example', true],
  ['https://s3.bank.example', '*.bank.example', true],
  ['https://s3.notbank.example', 'bank.example', false],
  ['https://s3.bank.example', 'bank.example:443', true],
  ['https://s3.bank.example:9000', 'bank.example:443', false],
  ['https://s3.bank.example', '0.0.0.0/0', false],
  ['http://192.0.2.7', '192.0.2.7', true],
  ['http://[2001:db8::1]', '2001:db8::1', true],
  ['http://[2001:db8::1]:9000', '[2001:db8::1]:9000', true],
  ['http://localhost:8500', '', true],
  ['http://127.0.0.2', '', true],
  ['http://[::1]', '', true],
])('%s with NO_PROXY=%s is direct: %s', (url, exempt, direct) => {
  expect(isDirect(url, exempt)).toBe(direct);
});

it('agrees with Node on what a network holds', () => {
  const address = fc
    .tuple(fc.constantFrom(10, 11, 200), fc.nat(3), fc.nat(255), fc.nat(255))
    .map((parts) => parts.join('.'));
  fc.assert(
    fc.property(address, address, fc.nat(32), (host, network, bits) => {
      const list = new BlockList();
      list.addSubnet(network, bits);
      return isDirect(`http://${host}`, `${network}/${bits}`) === list.check(host);
    }),
  );
});

it('names a variable that holds no URL, and does not repeat it', () => {
  const environment = { https_proxy: 'http://kim:secret@' };
  expect(() => proxyFor(new URL('https://kabang.invalid'), environment)).toThrow(
    /^The variable HTTPS_PROXY does not hold a URL$/,
  );
});
