// What holds for every source, whatever its library does: a failure is a SourceError with no credential in it, and the
// size limit and the `locks` and `versions` switches apply.
import { messageOf } from '../../core/model/errors.js';
import type { CommonSettings } from './settings.js';
import { SourceError, tooLarge, type Listing, type Source, type StateContent } from './source.js';

const SECRET_SETTING = /^(?:password|headers|.*token|.*-key|external-id)$/;
/** Anything shorter is also part of ordinary words. */
const SHORTEST_SECRET = 6;

function secretsOf(settings: CommonSettings): string[] {
  return Object.entries(settings)
    .filter(([key]) => SECRET_SETTING.test(key))
    .flatMap(([, value]): unknown[] => (typeof value === 'object' ? Object.values(value) : [value]))
    .flatMap((value) => [String(value), String(value).replace(/^(?:Bearer|Basic) /i, '')])
    .filter((secret) => secret.length >= SHORTEST_SECRET)
    .flatMap((secret) => [secret, encodeURIComponent(secret.toWellFormed())]);
}

/** Servers and libraries quote what they were sent, so their words are cleaned too. */
function withoutSecrets(message: string, secrets: string[]): string {
  return secrets
    .reduce((text, secret) => text.replaceAll(secret, '(sensitive)'), message)
    .replace(/:\/\/[^\s/]*@/g, '://')
    .replace(/(:\/\/[^\s?]*)\?\S*/g, '$1');
}

export function guard(source: Source, settings: CommonSettings, maxBytes: number): Source {
  const secrets = secretsOf(settings);
  const versions = settings.versions ? source.versions?.bind(source) : undefined;

  async function attempt<T>(operation: string, signal: AbortSignal, work: () => Promise<T>): Promise<T> {
    try {
      signal.throwIfAborted();
      return await work();
    } catch (error) {
      if (signal.aborted) throw new SourceError(`cannot ${operation}: no answer in time (timeout)`, {});
      if (error instanceof SourceError) throw new SourceError(withoutSecrets(error.message, secrets), error.retry);
      throw new SourceError(withoutSecrets(`cannot ${operation}: ${messageOf(error)}`, secrets));
    }
  }

  async function list(signal: AbortSignal, paths?: readonly string[]): Promise<Listing> {
    const { states, gaps = [] } = await attempt('list the states', signal, () => source.list(signal, paths));
    return {
      states: settings.locks ? states : states.map((state) => ({ ...state, lock: undefined })),
      gaps: gaps.map((gap) => withoutSecrets(gap, secrets)),
    };
  }

  async function read(path: string, signal: AbortSignal, version?: string): Promise<StateContent | undefined> {
    const content = await attempt('read the state', signal, () => source.read(path, signal, version));
    if (content && content.bytes.length > maxBytes) throw tooLarge(maxBytes);
    return content;
  }

  return {
    ...source,
    showsLocks: source.showsLocks && settings.locks,
    list,
    read,
    versions:
      versions && ((path, signal, limit) => attempt('list the versions', signal, () => versions(path, signal, limit))),
  };
}
