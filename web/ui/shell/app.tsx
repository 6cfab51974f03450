import type { JSX } from 'preact';
import { useLocation } from 'preact-iso';
import { useEffect, useRef } from 'preact/hooks';
import { useAddress } from '../data/address.js';
import { BASE_PATH } from '../data/api.js';
import { AsOfContext } from '../data/as-of.js';
import { hasStatus, LiveContext, useFollowing, type Live } from '../data/live.js';
import './app.css';
import { AsOfBar } from './as-of.js';
import { CurrentPage, hasPast } from './current-page.js';
import { Doubts, Gone } from './doubts.js';
import { Gate } from './gate.js';
import { useScrollMemory } from './scroll.js';
import { Sidebar } from './sidebar.js';

function Shell(): JSX.Element {
  const { path, query, wasPush } = useLocation() as ReturnType<typeof useLocation> & { wasPush: boolean };
  const page = path.slice(BASE_PATH.length) || '/';
  const at = useAddress().text('at');
  // Another host, state or time is another page: nothing of the last one may show under its name.
  const subject = JSON.stringify([page, at, query.id ?? (page === '/host' && query.name)]);
  const main = useRef<HTMLElement>(null);
  useScrollMemory();

  useEffect(() => {
    if (!wasPush) return;
    scrollTo(0, 0);
    main.current?.focus({ preventScroll: true });
  }, [subject]);

  return (
    <div class="shell">
      <a class="skip control" href="#main">
        Skip to content
      </a>
      <AsOfContext.Provider value={at}>
        <Sidebar page={page} />
      </AsOfContext.Provider>
      <main id="main" ref={main} tabIndex={-1}>
        <AsOfContext.Provider value={hasPast(page) ? at : undefined}>
          <div class="pinned">
            <AsOfBar />
            <Gone />
          </div>
          <Doubts />
          <CurrentPage key={subject} path={page} />
        </AsOfContext.Provider>
      </main>
    </div>
  );
}

export function App(): JSX.Element {
  const live = useFollowing();
  if (!live.pulse || hasStatus(live.failure, 401)) return <Gate failure={live.failure} />;
  return (
    <LiveContext.Provider value={live as Live}>
      <Shell />
    </LiveContext.Provider>
  );
}
