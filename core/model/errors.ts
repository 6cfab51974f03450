/** The body of every error answer. */
export interface ErrorBody {
  error: string;
  details: string;
}

/** A refusal with an HTTP status: routes throw it, and the client throws it again at the other end. */
export class ApiError extends Error {
  override readonly name = 'ApiError';

  constructor(
    readonly status: number,
    readonly error: string,
    readonly details: string,
  ) {
    super(`${error}: ${details}`);
  }
}

/** The command line, the configuration or a file that they name is wrong: exit code 2. */
export class UsageError extends Error {}

export function messageOf(error: unknown): string {
  // A connection that fails on every address of a host has its causes in `errors`, and no message.
  if (error instanceof AggregateError && !error.message) return error.errors.map(messageOf).join('; ');
  return error instanceof Error ? error.message : String(error);
}
