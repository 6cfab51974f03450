import { ApiError, messageOf, UsageError } from './errors.js';

/** Reads something that the user gave. A failure is a `UsageError` that starts with `subject`, such as a flag. */
export function readGiven<Result>(subject: string, read: () => Result): Result {
  try {
    return read();
  } catch (error) {
    throw new UsageError(`${subject}: ${error instanceof ApiError ? error.details : messageOf(error)}`);
  }
}
