// Each kind of work has a thread of its own, so that a list never waits for a comparison, nor either for a search.
import { finished } from 'node:stream';
import type { FastifyReply } from 'fastify';
import { ApiError } from '../../core/model/errors.js';
import { unspool, type Spooled } from '../long-text.js';
import type { Claim, MemoryBudget } from '../memory.js';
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

/** What a question costs shows only as it is answered, so it is admitted as a document of this size. */
const QUESTION_BYTES = { lists: 0, contents: 4 * 2 ** 20, search: 4 * 2 ** 20 };
const UNKNOWN_PLAN_BYTES = 64 * 2 ** 20;

type Ask<Answers> = (answers: Remote<Answers>, abandoned: Abandoned) => Promise<Spooled>;

export interface Lanes<Answers> {
  use: (lane: Lane) => Remote<Answers>;
  /** Asks a lane once there is memory for it, and sends the JSON text that it makes. */
  answer: (reply: FastifyReply, work: { lane: Lane; opensPlan?: boolean }, ask: Ask<Answers>) => Promise<FastifyReply>;
  /** Waits for memory for a plan of this size, which stays set aside until the answer is sent. */
  admit: (reply: FastifyReply, planBytes: number) => Promise<void>;
  close: () => Promise<void>;
}

function flagWhenCallerLeaves(reply: FastifyReply): Abandoned {
  const abandoned = new Int32Array(new SharedArrayBuffer(Int32Array.BYTES_PER_ELEMENT));
  reply.raw.once('close', () => Atomics.store(abandoned, 0, 1));
  return abandoned;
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

  async function roomFor(reply: FastifyReply, documentBytes: number): Promise<Claim> {
    const [claim, left] = [memory.claim(), new AbortController()];
    const stopWatching = finished(reply.raw, () => left.abort(new ApiError(408, 'Abandoned', 'The caller has left.')));
    await claim.waitFor(documentBytes, left.signal).finally(stopWatching);
    return claim;
  }

  const use = (lane: Lane): Remote<Answers> => lanes[lane].serving(settings, memory.heapBytes);
  return {
    use,
    async answer(reply, { lane, opensPlan }, ask) {
      const abandoned = flagWhenCallerLeaves(reply);
      const { release } = await roomFor(reply, opensPlan ? UNKNOWN_PLAN_BYTES : QUESTION_BYTES[lane]);
      return send(reply, ask(use(lane), abandoned).finally(release));
    },
    async admit(reply, planBytes) {
      finished(reply.raw, (await roomFor(reply, planBytes)).release);
    },
    async close() {
      await Promise.all(Object.values(lanes).map((threads) => threads.close()));
    },
  };
}
