import { ApiError, messageOf } from '../../core/model/errors.js';

/** A store that is away or full is a 503 that says so, not an internal error. */
export async function fromStore<Result>(call: Promise<Result>): Promise<Result> {
  try {
    return await call;
  } catch (error) {
    throw error instanceof ApiError ? error : new ApiError(503, 'The store is unavailable', messageOf(error));
  }
}
