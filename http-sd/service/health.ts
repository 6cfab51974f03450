// How the service is doing: as metrics, and as a log line whenever that changes.
import { Gauge, type Registry } from 'prom-client';
import { messageOf } from '../../core/model/errors.js';
import type { Log } from '../../core/server/log.js';

/** Something that is tried again and again. */
export interface Health {
  succeeded(): void;
  failed(error: unknown): void;
}

interface Wording {
  failing: (cause: string) => string;
  recovered: string;
}

function tracked(log: Log, up: { set(value: number): void }, wording: Wording): Health {
  let cause: string | undefined;
  return {
    succeeded() {
      up.set(1);
      if (cause !== undefined) log.info(wording.recovered);
      cause = undefined;
    },
    failed(error) {
      up.set(0);
      // A system error's message can name a temporary file, which differs each time.
      const latest = (error as NodeJS.ErrnoException | undefined)?.code ?? messageOf(error);
      if (latest !== cause) log.warn(wording.failing(messageOf(error)));
      cause = latest;
    },
  };
}

export function apiHealth(registry: Registry, log: Log, savedAt: Date | undefined): Health {
  const registers = [registry];
  const up = new Gauge({ name: 'kabang_api_up', help: 'Whether the last request to the API succeeded.', registers });
  const lastSuccess = new Gauge({
    name: 'kabang_api_last_success_timestamp_seconds',
    help: 'When the API last answered, which is every 25 s while idle. After a restart, until it does, when the saved data was written.',
    registers,
  });
  lastSuccess.set((savedAt?.getTime() ?? 0) / 1000);
  const health = tracked(log, up, {
    failing: (cause) => `cannot follow the API, so no target changes until it can: ${cause}`,
    recovered: 'the API answers again',
  });
  return {
    ...health,
    succeeded() {
      lastSuccess.setToCurrentTime();
      health.succeeded();
    },
  };
}

export function fileHealth(registry: Registry, log: Log): (kind: 'data' | 'output', path: string) => Health {
  const up = new Gauge({
    name: 'kabang_write_up',
    help: 'Whether the last write of the saved data, or of the file SD output, succeeded.',
    labelNames: ['file'],
    registers: [registry],
  });
  return (file, path) =>
    tracked(
      log,
      { set: (value) => up.set({ file }, value) },
      {
        failing: (cause) => `cannot write ${path}, which keeps its earlier content; serving goes on: ${cause}`,
        recovered: `${path} is current again`,
      },
    );
}
