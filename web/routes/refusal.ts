import { ApiError, type ErrorBody } from '../../core/model/errors.js';

/** What a consumer would be told by one of its route's own checks; null if that passes. */
export function refusalBy(check: () => void): ErrorBody | null {
  try {
    check();
    return null;
  } catch (error) {
    if (!(error instanceof ApiError)) throw error;
    return { error: error.error, details: error.details };
  }
}
