import { useEffect, useRef, useState } from 'preact/hooks';
import type { RequestOptions } from '../../../core/client/client.js';
import { useAsOf } from './as-of.js';
import { hasStatus, useLive } from './live.js';

export interface Data<Value> {
  /** While `busy`, that of the key before: a list does not blink as its filters change. */
  value?: Value;
  error?: unknown;
  busy: boolean;
  retry: () => void;
}

/** Asking again changes nothing about these. */
export const REFUSALS = [400, 404, 409];

interface Outcome<Value> {
  id?: string;
  value?: Value;
  error?: unknown;
}

interface Options {
  /** `always`, with every pulse, is for what changes without the pulse's knowing, such as the list of plans. */
  refresh?: 'on change' | 'always' | 'never';
}

/** Loads something for as long as its component is on screen: anew when `key` changes, and, unless it is past, again when the server does. */
export function useData<Value>(
  load: (call: RequestOptions) => Promise<Value>,
  key: unknown = null,
  { refresh = 'on change' }: Options = {},
): Data<Value> {
  const { epoch, heardAt } = useLive();
  const isPast = useAsOf() !== undefined;
  const id = JSON.stringify(key);
  const [outcome, setOutcome] = useState<Outcome<Value>>({});
  const reload = useRef<() => void>();
  const seenEpoch = useRef(epoch);

  // Before the effect below, so that the first render loads only once.
  useEffect(() => {
    const changed = seenEpoch.current !== epoch && refresh !== 'never' && !isPast;
    const mayPass = outcome.error !== undefined && !hasStatus(outcome.error, ...REFUSALS);
    seenEpoch.current = epoch;
    if (changed || mayPass || refresh === 'always') reload.current?.();
  }, [epoch, heardAt]);

  useEffect(() => {
    const stop = new AbortController();
    let wanted = 0;

    async function attempt(): Promise<void> {
      try {
        const value = await load({ signal: stop.signal });
        if (!stop.signal.aborted) setOutcome({ id, value });
      } catch (error) {
        if (stop.signal.aborted) return;
        // What was true a moment ago stays on screen, unless the server says that it no longer is.
        setOutcome((old) => ({ id, error, value: old.id === id && !hasStatus(error, 404) ? old.value : undefined }));
      }
    }

    /** A change never cancels a request, or a slow one would not end on a busy fleet. One more follows it. */
    async function loadUntilCurrent(): Promise<void> {
      if (wanted++ > 0) return;
      while (wanted > 0 && !stop.signal.aborted) {
        const served = wanted;
        await attempt();
        wanted -= served;
      }
    }

    reload.current = () => void loadUntilCurrent();
    reload.current();
    return () => stop.abort();
  }, [id]);

  const busy = outcome.id !== id;
  return { value: outcome.value, error: busy ? undefined : outcome.error, busy, retry: () => reload.current?.() };
}
