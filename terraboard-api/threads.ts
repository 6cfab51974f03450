// Runs an object's methods in worker threads, so that parsing and SQL never stall a request.
import { getHeapStatistics } from 'node:v8';
import { Piscina } from 'piscina';
import { ApiError } from '../core/model/errors.js';
import { waitAtMost } from '../core/net/wait.js';
import { returnMemory } from './garbage.js';

/** The same methods, each asynchronous. */
export type Remote<Service> = {
  [Name in keyof Service]: Service[Name] extends (...args: infer Args) => infer Result
    ? (...args: Args) => Promise<Awaited<Result>>
    : never;
};

export interface Call {
  /** They come with each call, so that a thread can start before they are known. */
  settings: unknown;
  method: string;
  args: unknown[];
}

/** An error loses its class between threads, so an `ApiError` travels as data. */
export type Reply = { value: unknown } | { refusal: [status: number, error: string, details: string] };

export interface ThreadOptions {
  threads?: number;
  /** Calls that one thread may have under way. More than one suits a service that waits for a database. */
  callsPerThread?: number;
  /** Keep one thread while it is idle. */
  resident?: boolean;
  /** How long any other waits for a call before it ends, which returns its memory. */
  idleMs?: number;
  /** For short-lived objects. V8's own default is about 50, which a thread that mostly waits would waste. */
  youngHeapMb?: number;
}

export interface Threads<Service> {
  /**
   * Give the same each time: a thread keeps the service that it made for its first call. One that needs more heap than
   * `heapBytes` ends, and its calls reject.
   */
  serving: (settings: unknown, heapBytes?: number) => Remote<Service>;
  /** Starts a resident thread ahead of the first call. */
  warm: () => void;
  close: () => Promise<void>;
}

/**
 * A large byte array that is the first argument is handed over, not copied: the caller must not use it again. The
 * other arguments stay the caller's.
 */
function handedOver([first]: unknown[]): ArrayBuffer[] {
  if (!(first instanceof Uint8Array) || first.byteLength <= 65_536) return [];
  return first.byteLength === first.buffer.byteLength ? [first.buffer as ArrayBuffer] : [];
}

/** How long closing waits for the calls under way. Node aborts if it ends a thread that is inside SQLite. */
const FINISH_MS = 2000;

function startPool(file: URL, options: ThreadOptions, heapBytes: number): Piscina<Call, Reply> {
  return new Piscina<Call, Reply>({
    filename: file.href,
    minThreads: options.resident ? 1 : 0,
    maxThreads: options.threads ?? 1,
    concurrentTasksPerWorker: options.callsPerThread ?? 1,
    idleTimeout: options.idleMs ?? 15_000,
    resourceLimits: {
      maxYoungGenerationSizeMb: options.youngHeapMb ?? 12,
      maxOldGenerationSizeMb: Math.min(heapBytes, getHeapStatistics().heap_size_limit) / 2 ** 20,
    },
    // Blocking between calls would freeze a thread's sockets and timers.
    atomics: 'disabled',
    recordTiming: false,
  });
}

/** `file` has `export default serveCalls(create)`. No thread starts before it is needed; one that dies is replaced. */
export function openThreads<Service>(file: URL, options: ThreadOptions = {}): Threads<Service> {
  let pool: Piscina<Call, Reply> | undefined;
  let closed = false;
  let heapBytes = Infinity;
  const underWay = new Set<Promise<Reply>>();

  function warm(): void {
    if (!closed) pool ??= startPool(file, options, heapBytes).on('error', dropIfDead);
  }

  /** Piscina would let the calls that wait for a thread wait for ever, once its last one has died or failed to start. */
  function dropIfDead(): void {
    if (closed || pool?.threads.length !== 0) return;
    void pool.destroy();
    pool = undefined;
  }

  async function close(): Promise<void> {
    closed = true;
    await waitAtMost(FINISH_MS, Promise.allSettled(underWay));
    await pool?.destroy();
  }

  async function run(call: Call): Promise<unknown> {
    warm();
    if (!pool || closed) throw new Error('the server is stopping');
    const running = pool.run(call, { transferList: handedOver(call.args) as never });
    underWay.add(running);
    running.catch(dropIfDead);
    const reply = await running.finally(() => underWay.delete(running));
    if ('refusal' in reply) throw new ApiError(...reply.refusal);
    return reply.value;
  }

  function serving(settings: unknown, heap = Infinity): Remote<Service> {
    heapBytes = heap;
    return proxyFor((method, args) => run({ settings, method, args }));
  }

  return { serving, warm, close };
}

/** The same interface without a thread, for work that has no requests to stall. */
export function inThisThread<Service extends object>(service: Service): Remote<Service> {
  return proxyFor(async (method, args) => invoke(service, method, args));
}

export function proxyFor<Service>(call: (method: string, args: unknown[]) => Promise<unknown>): Remote<Service> {
  return new Proxy({} as Remote<Service>, {
    // Without the exception, the proxy would pass for a promise.
    get: (_, method: string) => (method === 'then' ? undefined : (...args: unknown[]) => call(method, args)),
  });
}

function invoke(service: object, method: string, args: unknown[]): unknown {
  return Reflect.apply(Reflect.get(service, method) as () => unknown, service, args);
}

/** The default export of a worker's file. */
export function serveCalls(create: (settings: never) => object | Promise<object>): (call: Call) => Promise<Reply> {
  let created: Promise<object> | undefined;
  return async ({ settings, method, args }) => {
    created ??= Promise.resolve(create(settings as never)).catch((error: unknown) => {
      created = undefined;
      throw error;
    });
    const service = await created;
    try {
      return { value: await invoke(service, method, args) };
    } catch (error) {
      if (error instanceof ApiError) return { refusal: [error.status, error.error, error.details] };
      throw error;
    } finally {
      setImmediate(returnMemory);
    }
  };
}
