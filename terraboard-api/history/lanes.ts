// Each kind of work has a thread of its own, so that a list never waits for a comparison, nor either for a search.
import { finished } from 'node:stream';
import type { FastifyReply } from 'fastify';
import { ApiError } from '../../core/model/errors.js';
import { unspool, type Spooled } from '../long-text.js';
import type { MemoryBudget } from '../memory.js';
import { fromStore } from '../routes/store-errors.js';
import { streamJson } from '../routes/stream.js';
import { openThreads, type Remote, type Threads } from '../threads.js';
import type { Abandoned } from './search.js';

const LANES = {
  /** Reads rows, and no instances. */
  lists: { callsPerThread: 16 },
  /** A call can hold a whole plan in memory, or the address of every instance of a state. */
  contents: { callsPerThread: 2 },
  /** It stays once it has started, because it remembers its counts. */
  search: { callsPerThread: 8, resident: true },
};

export type Lane = keyof typeof LANES;

/** The size of a stored plan shows only when it is opened. */
export const UNKNOWN_PLAN_BYTES = 64 * 2 ** 20;

export function flagWhenCallerLeaves(reply: FastifyReply): Abandoned {
  const abandoned = new Int32Array(new SharedArrayBuffer(Int32Array.BYTES_PER_ELEMENT));
  reply.raw.once('close', () => Atomics.store(abandoned, 0, 1));
  return abandoned;
}

export interface Lanes<Answers> {
  use: (lane: Lane) => Remote<Answers>;
  /** Sends the JSON text that a lane has made. */
  send: (reply: FastifyReply, answer: Promise<Spooled>) => Promise<FastifyReply>;
  /** Waits for memory for a plan of this size, which stays set aside until the answer is sent or the result is called. */
  admit: (reply: FastifyReply, planBytes: number) => Promise<() => void>;
  close: () => Promise<void>;
}

export function openLanes<Answers>(worker: URL, settings: unknown, memory: MemoryBudget): Lanes<Answers> {
  const threadsOf = (lane: Lane): Threads<Answers> => openThreads(worker, LANES[lane]);
  const lanes = { lists: threadsOf('lists'), contents: threadsOf('contents'), search: threadsOf('search') };
  let unsentBytes = 0;

  async function send(reply: FastifyReply, answer: Promise<Spooled>): Promise<FastifyReply> {
    const text = await fromStore(answer);
    if (typeof text === 'string') return reply.type('application/json').send(text);
    if (unsentBytes > memory.answerBytes) {
      throw new ApiError(503, 'Busy', 'Too many large answers are still being fetched. Try again shortly.');
    }
    const bytes = text.reduce((sum, { length }) => sum + length, 0);
    unsentBytes += bytes;
    finished(reply.raw, () => (unsentBytes -= bytes));
    return streamJson(reply, unspool(text));
  }

  async function admit(reply: FastifyReply, planBytes: number): Promise<() => void> {
    const [claim, ended] = [memory.claim(), new AbortController()];
    finished(reply.raw, () => {
      ended.abort(new ApiError(408, 'Abandoned', 'The caller has left.'));
      claim.release();
    });
    await claim.waitFor(planBytes, ended.signal);
    return claim.release;
  }

  return {
    use: (lane) => lanes[lane].serving(settings, memory.heapBytes),
    send,
    admit,
    async close() {
      await Promise.all(Object.values(lanes).map((threads) => threads.close()));
    },
  };
}
