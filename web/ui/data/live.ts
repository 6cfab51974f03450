// Follows the server with one long poll, for as long as the tab is visible.
import { createContext } from 'preact';
import { useContext, useEffect, useState } from 'preact/hooks';
import { ApiError } from '../../../core/model/errors.js';
import { PULSE_HOLD_MS, type Pulse } from '../../../core/model/pages.js';
import { get } from './api.js';

export interface Live {
  pulse: Pulse;
  /** Advances when what is on screen must be fetched again. */
  epoch: number;
  /** When the server last answered: at least every few seconds, while it is there. */
  heardAt: number;
  failure?: unknown;
}

/** However busy the fleet is, a tab fetches its page no more often. */
const PAUSE_MS = 1000;
const RETRY_MS = 3000;
/** A frozen server keeps its connections open, so only its silence tells. */
const PATIENCE_MS = 5000;
const SILENCE = new Error('It has not answered in time');

export const LiveContext = createContext<Live | undefined>(undefined);

export function useLive(): Live {
  return useContext(LiveContext) as Live;
}

export function hasStatus(error: unknown, ...statuses: number[]): error is ApiError {
  return error instanceof ApiError && statuses.includes(error.status);
}

type Update = (change: (old: Partial<Live>) => Partial<Live>) => void;

function hear(old: Partial<Live>, pulse: Pulse): Live {
  const changed = old.failure !== undefined || old.pulse?.tag !== pulse.tag;
  return { pulse, epoch: (old.epoch ?? 0) + Number(changed), heardAt: Date.now() };
}

async function follow(update: Update, signal: AbortSignal): Promise<void> {
  let since: string | undefined;
  const markSilent = (): void => update((old) => ({ failure: SILENCE, ...old }));
  while (!signal.aborted) {
    const silence = setTimeout(markSilent, PATIENCE_MS + (since === undefined ? 0 : PULSE_HOLD_MS));
    try {
      const pulse = await get('/api/ui/pulse', { since }, { signal });
      since = pulse.tag;
      update((old) => hear(old, pulse));
    } catch (failure) {
      if (signal.aborted) return;
      since = undefined;
      // With every long poll taken, plain ones still work.
      if (!hasStatus(failure, 429)) update((old) => ({ ...old, failure }));
      // Asking again would bring up the browser's password prompt again.
      if (hasStatus(failure, 401)) return;
    } finally {
      clearTimeout(silence);
    }
    await new Promise((resolve) => setTimeout(resolve, since === undefined ? RETRY_MS : PAUSE_MS));
  }
}

/** There is no pulse until the first answer. */
export function useFollowing(): Partial<Live> {
  const [live, update] = useState<Partial<Live>>({});
  useEffect(() => {
    let following = new AbortController();
    function followIfVisible(): void {
      following.abort();
      following = new AbortController();
      if (!document.hidden) void follow(update, following.signal);
    }
    followIfVisible();
    document.addEventListener('visibilitychange', followIfVisible);
    return () => {
      following.abort();
      document.removeEventListener('visibilitychange', followIfVisible);
    };
  }, []);
  return live;
}
