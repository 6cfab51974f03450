import { quoteInexactNumbers } from '../model/exact-numbers.js';
import type { Fetch } from './request.js';

export function keepingDigits(fetch: Fetch): Fetch {
  return async (url, request) => {
    const response = await fetch(url, request);
    const { status, headers } = response;
    return { status, headers, text: async () => quoteInexactNumbers(await response.text()) };
  };
}
