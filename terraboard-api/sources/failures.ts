// Failures in the user's words. They never quote a body, which may hold a state, nor a request id or a time, since a
// message that changes makes a new revision in every cycle.
import { STATUS_CODES } from 'node:http';
import { messageOf } from '../../core/model/errors.js';
import { SourceError } from './source.js';

export interface Step {
  /** As in "cannot <operation>". */
  readonly operation: string;
  /** As in "it needs <permission>". */
  readonly permission: string;
}

/** The server answered, and said no. */
export class Refusal extends Error {
  constructor(
    readonly status: number,
    readonly headers: Readonly<Record<string, string | undefined>>,
    /** The backend's own name for the error. */
    readonly code = STATUS_CODES[status] ?? '',
  ) {
    super(`the server answered ${status} ${code}`.trim());
  }
}

export function unexpectedAnswer(): SourceError {
  return new SourceError(
    "the answer is not the backend's own; check the address, and any proxy or login page before it",
  );
}

const UNTRUSTED = /^(?:UNABLE_TO_(?:VERIFY|GET_ISSUER)|SELF_SIGNED|DEPTH_ZERO)/;
const LASTING = /^(?:ERR_TLS|ERR_SSL|CERT_|UND_ERR_INVALID_ARG|UND_ERR_PRX_TLS)/;

export function connectionFailure(server: string, error: unknown): SourceError {
  const code = (error as NodeJS.ErrnoException).code ?? '';
  const message = `the connection to ${server} failed: ${messageOf(error).trim()}`;
  if (UNTRUSTED.test(code)) return new SourceError(`${message}; set ca-file to the certificate of its CA`);
  return new SourceError(message, LASTING.test(code) ? undefined : {});
}

/** Retry-After gives seconds, or a date. */
function delayOf(retryAfter = ''): number | undefined {
  if (/^\d+(?:\.\d+)?$/.test(retryAfter)) return Math.ceil(Number(retryAfter) * 1000);
  const time = retryAfter.endsWith(' GMT') ? Date.parse(retryAfter) : NaN;
  return Number.isNaN(time) ? undefined : Math.max(0, time - Date.now());
}

function explain({ status, headers, code, message }: Refusal, permission: string): SourceError {
  const passing = status === 408 || status === 429 || (status >= 500 && status !== 501);
  // AWS throttles with a 400.
  if (passing || /Throttl|ThroughputExceeded|LimitExceeded|RequestTimeout/.test(code)) {
    return new SourceError(message, { afterMs: delayOf(headers['retry-after']) });
  }
  if (status === 404) return new SourceError(`${message}; check the name, and that the credentials have ${permission}`);
  if (status < 400) return new SourceError(`${message}; check the address`);
  return new SourceError(`${message}; check that the credentials are valid and have ${permission}`);
}

/** Runs `work`, and says in its failure what was being done. */
export async function during<Result>({ operation, permission }: Step, work: () => Promise<Result>): Promise<Result> {
  try {
    return await work();
  } catch (error) {
    const cause = error instanceof Refusal ? explain(error, permission) : error;
    // An inner step has said it more exactly.
    if (cause instanceof SourceError && cause.message.startsWith('cannot ')) throw cause;
    throw new SourceError(
      `cannot ${operation}: ${messageOf(cause)}`,
      cause instanceof SourceError ? cause.retry : undefined,
    );
  }
}
