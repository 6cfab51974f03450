import { once } from 'node:events';
import { createServer } from 'node:https';
import type { AddressInfo } from 'node:net';
import { expect, onTestFinished, test } from 'vitest';
import { openRemote } from '../../automation/remote.js';
import { selfSigned } from '../support/http.js';

test('the token goes only to a server whose authority is trusted, and a silent one is given up', async () => {
  const [tls, tokens] = [selfSigned(), [] as unknown[]];
  const server = createServer(tls, ({ url, headers }, response) => {
    tokens.push(headers.authorization);
    if (url === '/') response.end('hello');
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  const url = `https://localhost:${(server.address() as AddressInfo).port}`;
  const ask = (ca: string | undefined, path = '/', timeoutMs = 30_000) =>
    openRemote({ url, 'token-file': () => 'token', 'ca-file': ca }, { timeoutMs, maxBytes: 100 }).send(
      { path },
      async ({ readBody }) => String(await readBody()),
    );

  await expect(ask(undefined)).rejects.toThrow(/Cannot reach https:\/\/localhost:\d+: self-signed/);
  expect(await ask(tls.cert)).toBe('hello');
  expect(tokens).toEqual(['Bearer token']);
  await expect(ask(tls.cert, '/silent', 50)).rejects.toThrow('no answer within 50ms');
});
