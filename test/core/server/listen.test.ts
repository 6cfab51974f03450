import { once } from 'node:events';
import { buffer } from 'node:stream/consumers';
import { expect, test } from 'vitest';
import { listen } from '../../../core/server/listen.js';
import { open, send } from '../../support/http.js';
import { ANY_PORT, sampleServer } from './support.js';

const LARGE = Buffer.alloc(32 * 2 ** 20);

async function pollingServer(maxLongPolls: number) {
  const { app, lines } = await sampleServer({ maxLongPolls });
  const polls = { waiting: 0 };
  app.get('/large', { config: { scope: 'read' } }, () => LARGE);
  app.get('/poll', { config: { scope: 'read' } }, (_request, reply) =>
    app.longPoll(reply, async (signal) => {
      polls.waiting += 1;
      await once(signal, 'abort');
      polls.waiting -= 1;
      return { changed: false };
    }),
  );
  return { app, lines, polls, url: await listen(app, { listen: ANY_PORT }) };
}

test('says once where it listens, and why it cannot', async () => {
  const { url, lines } = await pollingServer(1);
  expect(lines).toEqual([expect.stringContaining(`INFO  listening on ${url}\n`)]);
  const { app } = await sampleServer();
  const taken = { ...ANY_PORT, port: Number(new URL(url).port) };
  await expect(listen(app, { listen: taken })).rejects.toThrow(`${taken.port}: another process uses that port`);
});

test('a long poll past the limit is refused, and a client that leaves frees its place', async () => {
  const { url, polls } = await pollingServer(1);
  for (const _round of [1, 2]) {
    const client = new AbortController();
    const poll = send(`${url}/poll`, { signal: client.signal }).catch(() => 'left');
    await expect.poll(() => polls.waiting).toBe(1);
    expect(await send(`${url}/poll`)).toMatchObject({ status: 429, headers: { 'retry-after': '5' } });
    expect((await send(`${url}/healthz`)).status).toBe(200);
    client.abort();
    expect(await poll).toBe('left');
    await expect.poll(() => polls.waiting).toBe(0);
  }
});

test('closing answers long polls, finishes a slow download and turns latecomers away', async () => {
  const { app, url, polls } = await pollingServer(1);
  const poll = send(`${url}/poll`);
  await expect.poll(() => polls.waiting).toBe(1);
  const download = await open(`${url}/large`);

  const closed = app.close();
  expect(await poll).toMatchObject({ status: 200, body: '{"changed":false}' });
  expect(await send(`${url}/readyz`)).toMatchObject({ status: 503, body: expect.stringContaining('Shutting down') });
  expect((await buffer(download)).length).toBe(LARGE.length);
  await closed;
  await expect(send(`${url}/healthz`, { agent: false })).rejects.toThrow('ECONNREFUSED');
});

test('an oversized URL is refused like any other request', async () => {
  const { url } = await pollingServer(1);
  const { status, body } = await send(`${url}/either?view=${'x'.repeat(17_000)}`);
  expect([status, JSON.parse(body).details]).toEqual([431, expect.stringContaining('at most 16 KiB')]);
});
