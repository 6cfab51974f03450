// Each kind of work has a thread of its own, so that a list never waits for a comparison, nor either for a search.
import type { FastifyReply } from 'fastify';
import { unspool, type Spooled } from '../long-text.js';
import { fromStore } from '../routes/store-errors.js';
import { streamJson } from '../routes/stream.js';
import { openThreads, type Remote, type Threads } from '../threads.js';

const LANES = {
  /** Reads rows, and no instances. */
  lists: { callsPerThread: 16 },
  /** A call can hold a whole plan in memory, or the address of every instance of a state. */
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

/** Sends the JSON text that a lane has made. */
export async function sendAnswer(reply: FastifyReply, answer: Promise<Spooled>): Promise<FastifyReply> {
  const text = await fromStore(answer);
  return typeof text === 'string' ? reply.type('application/json').send(text) : streamJson(reply, unspool(text));
}
