import { Readable } from 'node:stream';
import { setImmediate as nextTurn } from 'node:timers/promises';
import type { FastifyReply } from 'fastify';
import { chunksOf, type LongText } from '../long-text.js';

async function* inTurns(first: string, rest: AsyncIterable<string>): AsyncGenerator<string> {
  yield first;
  for await (const chunk of rest) {
    yield chunk;
    await nextTurn();
  }
}

/** A failure before the first bytes gets its status. A later one cuts the connection, so no part passes for the whole. */
export async function streamJson(reply: FastifyReply, json: LongText): Promise<FastifyReply> {
  const chunks = chunksOf(json);
  const first = await chunks.next();
  const body = Readable.from(inTurns(first.value as string, chunks), { objectMode: false });
  return reply.type('application/json').send(body);
}
