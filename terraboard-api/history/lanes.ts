// Each kind of work has a thread of its own, so that a list never waits for a comparison, nor either for a search.
import { promisify } from 'node:util';
import { gzip } from 'node:zlib';
import type { FastifyReply } from 'fastify';
import { wantsGzip } from '../../core/server/prepared.js';
import { fromStore } from '../routes/store-errors.js';
import { openThreads, type Remote, type Threads } from '../threads.js';

const LANES = {
  /** Reads rows, and no instances. */
  lists: { callsPerThread: 16 },
  /** Each call can hold a whole state or plan in memory. */
  contents: { callsPerThread: 2 },
  /** It stays once it has started, because it remembers its counts. */
  search: { callsPerThread: 8, resident: true },
};

export type Lane = keyof typeof LANES;

export interface Lanes<Answers> {
  use: (lane: Lane) => Remote<Answers>;
  close: () => Promise<void>;
}

export function openLanes<Answers>(worker: URL, settings: unknown): Lanes<Answers> {
  const threadsOf = (lane: Lane): Threads<Answers> => openThreads(worker, LANES[lane]);
  const lanes = { lists: threadsOf('lists'), contents: threadsOf('contents'), search: threadsOf('search') };
  return {
    use: (lane) => lanes[lane].serving(settings),
    async close() {
      await Promise.all(Object.values(lanes).map((threads) => threads.close()));
    },
  };
}

/** Below this, compressing saves less than it costs. */
const GZIP_FROM_LENGTH = 16 * 1024;

/** Sends the JSON text that a lane has made. */
export async function sendAnswer(reply: FastifyReply, answer: Promise<string>): Promise<FastifyReply> {
  const text = await fromStore(answer);
  reply.headers({ 'content-type': 'application/json', vary: 'accept-encoding' });
  if (text.length < GZIP_FROM_LENGTH || !wantsGzip(reply.request.headers['accept-encoding'])) return reply.send(text);
  return reply.header('content-encoding', 'gzip').send(await promisify(gzip)(text, { level: 1 }));
}
