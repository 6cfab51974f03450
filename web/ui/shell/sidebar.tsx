import type { JSX } from 'preact';
import { useEffect, useRef } from 'preact/hooks';
import type { PagePath, Viewer } from '../../../core/model/pages.js';
import { pageUrl } from '../data/address.js';
import { BASE_PATH } from '../data/api.js';
import { useAsOf } from '../data/as-of.js';
import { useLive } from '../data/live.js';
import { Badge, Dot } from '../parts/badge.js';
import { Icon, type IconName } from '../parts/icon.js';
import { formatCount, webUrl } from '../text/format.js';
import { AsOfButton } from './as-of.js';
import { hasPast } from './current-page.js';
import { Jump } from './jump.js';
import logo from './logo.svg';
import './sidebar.css';

type Entry = readonly [path: PagePath, text: string, icon: IconName];

const FLEET: readonly Entry[] = [
  ['/', 'Overview', 'overview'],
  ['/applications', 'Applications', 'application'],
  ['/hosts', 'Hosts', 'host'],
  ['/groups', 'Groups', 'group'],
  ['/activity', 'Activity', 'activity'],
  ['/automations', 'Automations', 'run'],
  ['/findings', 'Findings', 'warning'],
  ['/connect', 'Connect', 'connect'],
];

const TERRAFORM: readonly Entry[] = [
  ['/states', 'States', 'state'],
  ['/search', 'Attributes', 'search'],
  ['/plans', 'Plans', 'plan'],
];

export function Brand(): JSX.Element {
  return (
    <span class="brand">
      <img src={logo} alt="" width={24} height={24} />
      Kabang
    </span>
  );
}

function FindingCount(): JSX.Element | null {
  const { error, warning } = useLive().pulse.findings;
  // The pulse counts only the present.
  if (useAsOf()) return null;
  return error + warning > 0 ? <Badge tone={error > 0 ? 'bad' : 'warn'}>{formatCount(error + warning)}</Badge> : null;
}

function Who({ viewer: { user, token, only, logout_url: logout } }: { viewer: Viewer }): JSX.Element {
  const signOut = logout && (logout.startsWith('/') ? logout : webUrl(logout));
  const bounds = [...(only?.project ?? []), ...(only?.environment ?? [])];
  return (
    <div class="sidebar-who">
      {(user ?? token) && <span class="clip">Signed in as {user ?? token}</span>}
      {only && <span class="sidebar-bounds">Sees only {bounds.join(', ')}</span>}
      {signOut && (
        <a href={signOut} target="_top">
          Sign out
        </a>
      )}
    </div>
  );
}

function Connection({ page }: { page: string }): JSX.Element {
  const { pulse, failure } = useLive();
  const at = useAsOf();
  if (failure !== undefined) return <Dot tone="bad">Offline</Dot>;
  if (at && hasPast(page)) return <Dot tone="accent">Past</Dot>;
  if (pulse.waiting !== null) return <Dot tone="warn">Not ready</Dot>;
  return pulse.stale.length > 0 ? <Dot tone="warn">Stale</Dot> : <Dot tone="good">Live</Dot>;
}

export function Sidebar({ page }: { page: string }): JSX.Element {
  const { viewer, version } = useLive().pulse;
  const nav = useRef<HTMLElement>(null);
  // On a phone the links are one row, wider than the screen. scrollIntoView would move the start of tabbing too.
  useEffect(() => {
    const current = nav.current?.querySelector<HTMLElement>('[aria-current]');
    if (current) nav.current?.scrollTo(current.offsetLeft - (innerWidth - current.offsetWidth) / 2, 0);
  }, [page]);

  // The page of one host, `/host`, is under `/hosts`.
  const under = page === '/run' || page === '/runs' ? '/automations' : `${page}s`;
  const link = ([path, text, icon]: Entry): JSX.Element => (
    <a key={path} href={pageUrl(path)} aria-current={path === page || path === under ? 'page' : undefined}>
      <Icon name={icon} />
      {text}
      {path === '/findings' && <FindingCount />}
    </a>
  );

  return (
    <header class="sidebar">
      <a class="sidebar-home" href={pageUrl('/')}>
        <Brand />
      </a>
      <Jump />
      <AsOfButton />
      <nav ref={nav} aria-label="Pages">
        <span class="sidebar-heading">Fleet</span>
        {FLEET.map(link)}
        {viewer.reads_states && <span class="sidebar-heading">Terraform</span>}
        {viewer.reads_states && TERRAFORM.map(link)}
      </nav>
      <div class="sidebar-foot">
        <Who viewer={viewer} />
        <span class="sidebar-status">
          <Connection page={page} />
          <a href={`${BASE_PATH}/api/docs`} target="_top">
            API
          </a>
          <span>v{version}</span>
        </span>
      </div>
    </header>
  );
}
