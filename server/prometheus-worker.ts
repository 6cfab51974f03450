// The thread behind prometheus.ts. The answer for 100,000 targets takes a second to parse.
import { connect, type Connection } from '../core/client/connect.js';
import { fetchTargets } from '../inspect/coverage/prometheus.js';
import { serveCalls } from '../terraboard-api/threads.js';

export interface TargetReader {
  /** Each is the JSON of a few targets, so that the request thread can take them in turns. */
  batches(connection: Connection): Promise<string[]>;
}

const BATCH = 500;

export default serveCalls((): TargetReader => ({
  async batches(connection) {
    const targets = await fetchTargets(connect(connection));
    return Array.from({ length: Math.ceil(targets.length / BATCH) }, (_, at) =>
      JSON.stringify(targets.slice(at * BATCH, (at + 1) * BATCH)),
    );
  },
}));
