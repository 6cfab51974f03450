import { gunzipSync, gzipSync } from 'node:zlib';
import { expect, it } from 'vitest';
import { compressAnswers } from '../../../core/server/compression.js';
import { PREPARED_ROUTE, PreparedAnswers } from '../../../core/server/prepared.js';
import { streamJson } from '../../../terraboard-api/routes/stream.js';
import { ANY_PORT, sampleServer } from './support.js';

const LARGE = JSON.stringify('x'.repeat(200_000));
const open = { config: { scope: 'public' } } as const;
const prepared = new PreparedAnswers();
let fail: () => void;
const failure = new Promise<void>((resolve) => (fail = resolve));

async function* failing() {
  yield LARGE;
  await failure;
  throw new Error('the store went away');
}

const { app } = await sampleServer();
await compressAnswers(app);
app.get('/large', open, () => LARGE);
app.get('/small', open, () => '{}');
app.get('/stream', open, (_request, reply) => streamJson(reply, [LARGE, LARGE]));
app.get('/failing', open, (_request, reply) => streamJson(reply, failing()));
app.get('/prepared', PREPARED_ROUTE, (_request, reply) =>
  prepared.send(reply, { revision: '1', only: undefined }, () => LARGE),
);
app.post('/upload', open, () => 'read');
const url = await app.listen(ANY_PORT);

const ask = (path: string, accepted: string) => app.inject({ url: path, headers: { 'accept-encoding': accepted } });

it.each(['/large', '/stream', '/prepared'])('%s is gzipped once, for a client that accepts it', async (path) => {
  const [packed, plain] = [await ask(path, 'br, gzip'), await ask(path, 'br, gzip;q=0')];
  expect(packed.headers).toMatchObject({ 'content-encoding': 'gzip', vary: 'accept-encoding' });
  expect(gunzipSync(packed.rawPayload).toString()).toBe(plain.body);
});

it('leaves a small answer as it is, and never compresses a prepared one for a single request', async () => {
  expect((await ask('/small', 'gzip')).body).toBe('{}');
  expect((await ask('/prepared', '*')).body).toBe(LARGE);
});

it('cuts the connection when a compressed answer fails half way', async () => {
  const answer = await fetch(`${url}/failing`);
  expect(answer.headers.get('content-encoding')).toBe('gzip');
  fail();
  await expect(answer.text()).rejects.toThrow('terminated');
});

it('does not unpack what is sent to it', async () => {
  const headers = { 'content-type': 'application/json', 'content-encoding': 'gzip' };
  expect((await app.inject({ method: 'POST', url: '/upload', headers, body: gzipSync('{}') })).statusCode).toBe(400);
});
