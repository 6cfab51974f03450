// Shares out the memory of the process, so that large documents take turns instead of getting it killed.
import { addAbortListener } from 'node:events';
import { totalmem } from 'node:os';

const MIB = 2 ** 20;

/** So small that it never waits: each source reads only a few at once. */
const SMALL_BYTES = MIB;
/** Up to here, time is worth spending on memory. */
const TIGHT_BYTES = 2048 * MIB;
/** The most heap that a byte of JSON takes, as in `[{},{},…]`. */
const HEAP_PER_BYTE = 24;

/** The limit of the container or the service, or else the memory of the machine. */
export function memoryOfProcess(): number {
  return Math.min(process.constrainedMemory() || Infinity, totalmem());
}

/** Memory that is set aside for one document. */
export interface Claim {
  /** Whether there is room for a document of this size now. If so, it is set aside. */
  tryFor(documentBytes: number): boolean;
  /** Gives up what it has, and waits its turn. It rejects when the signal aborts. */
  waitFor(documentBytes: number, signal: AbortSignal): Promise<void>;
  release(this: void): void;
}

/** A third is left for the fleet and for Node itself. */
export class MemoryBudget {
  readonly largestDocument: number;
  /** Of each thread that reads documents. */
  readonly heapBytes: number;
  /** For answers that their callers have yet to fetch. */
  readonly answerBytes: number;
  readonly isTight: boolean;
  private free: number;
  /** Each takes its room if it can, and says whether it did. */
  private readonly waiting = new Set<() => boolean>();

  constructor(readonly bytes = memoryOfProcess()) {
    this.largestDocument = Math.floor(bytes / 4);
    this.heapBytes = Math.floor(bytes / 3);
    this.answerBytes = bytes / 12;
    this.isTight = bytes <= TIGHT_BYTES;
    this.free = this.largestDocument + this.heapBytes;
  }

  /** Why a document of this size can never have room; undefined if it can. */
  refusalOf(documentBytes: number): string | undefined {
    if (documentBytes <= this.largestDocument) return undefined;
    const [most, all] = [this.largestDocument, this.bytes].map((bytes) => Math.floor(bytes / MIB));
    return `it is larger than ${most} MiB, a quarter of the ${all} MiB of memory that Kabang has (limits.memory-mib)`;
  }

  claim(): Claim {
    let held = 0;
    const take = (need: number): boolean => {
      if (need > held && !this.hasRoom(need - held, held)) return false;
      [this.free, held] = [this.free - Math.max(0, need - held), Math.max(held, need)];
      return true;
    };
    const release = (): void => {
      [this.free, held] = [this.free + held, 0];
      for (const admit of this.waiting) if (!admit()) break;
    };
    return {
      release,
      tryFor: (size) => size <= SMALL_BYTES || ((held > 0 || this.waiting.size === 0) && take(this.needOf(size))),
      waitFor: (size, signal) =>
        new Promise((resolve, reject) => {
          if (size <= SMALL_BYTES) return resolve();
          const listener = addAbortListener(signal, () => {
            this.waiting.delete(admit);
            release();
            reject(signal.reason as Error);
          });
          const admit = (): boolean => {
            if (!take(this.needOf(size))) return false;
            this.waiting.delete(admit);
            listener[Symbol.dispose]();
            resolve();
            return true;
          };
          if (!signal.aborted) this.waiting.add(admit);
          release();
        }),
    };
  }

  /** A large fleet takes more than its third. Then less runs side by side, but one claim at a time always may. */
  private hasRoom(more: number, held: number): boolean {
    const isAlone = this.free + held === this.largestDocument + this.heapBytes;
    return more <= this.free && (isAlone || process.memoryUsage.rss() + more <= this.bytes);
  }

  private needOf(documentBytes: number): number {
    return Math.min(documentBytes, this.largestDocument) + Math.min(documentBytes * HEAP_PER_BYTE, this.heapBytes);
  }
}
