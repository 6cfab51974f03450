import { Readable } from 'node:stream';
import { setImmediate as nextTurn } from 'node:timers/promises';
import type { FastifyReply } from 'fastify';

const CHUNK_LENGTH = 128 * 1024;

type Texts = Iterable<string> | AsyncIterable<string>;

/** The JSON of `head` with one more member, `states`, whose items come as text. */
async function* chunksOf(head: object, states: Texts): AsyncGenerator<string> {
  let chunk = `${JSON.stringify(head).slice(0, -1)},"states":[`;
  let separator = '';
  for await (const state of states) {
    chunk += separator + state;
    separator = ',';
    if (chunk.length < CHUNK_LENGTH) continue;
    yield chunk;
    chunk = '';
    await nextTurn();
  }
  yield `${chunk}]}`;
}

async function* prepend(first: string, rest: AsyncIterable<string>): AsyncGenerator<string> {
  yield first;
  yield* rest;
}

/** A failure before the first bytes gets its status. A later one cuts the connection, so no part passes for the whole. */
export async function streamStates(reply: FastifyReply, head: object, states: Texts): Promise<FastifyReply> {
  const chunks = chunksOf(head, states);
  const first = await chunks.next();
  const body = Readable.from(prepend(first.value as string, chunks), { objectMode: false });
  return reply.type('application/json').send(body);
}
