import type { Health } from './health.js';

/** Runs a write in the background, one at a time. However many requests come meanwhile, one more run serves them all. */
export class Writer {
  #last = Promise.resolve();
  #queued = false;

  constructor(
    private readonly write: () => Promise<void>,
    private readonly health: Health,
  ) {}

  request(): void {
    if (this.#queued) return;
    this.#queued = true;
    this.#last = this.#last.then(() => this.#run());
  }

  /** Resolves once all that was requested has been tried. */
  settled(): Promise<void> {
    return this.#last;
  }

  async #run(): Promise<void> {
    this.#queued = false;
    try {
      await this.write();
      this.health.succeeded();
    } catch (error) {
      this.health.failed(error);
    }
  }
}
