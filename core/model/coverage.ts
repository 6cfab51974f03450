// Whether the declared targets are really scraped: what `check`, `explain` and the pages say of it.
import type { HostStatus } from './declaration.js';

export interface Scraping {
  readonly target: string;
  /**
   * `unknown`: not scraped yet, or a Prometheus that may have it does not answer. `dropped`: discovered, but a relabel
   * rule dropped it. `absent`: not discovered.
   */
  readonly status: 'up' | 'down' | 'unknown' | 'dropped' | 'absent';
  readonly job: string | null;
  readonly scrape_url: string | null;
  readonly last_scrape: string | null;
  readonly last_error: string | null;
}

/** A declared target, with the worst of its scrapings. */
export interface TargetHealth extends Scraping {
  readonly hostname: string;
  /** `project/service/application` */
  readonly application: string;
  readonly environment: string | null;
  readonly host_status: HostStatus;
}

export interface Coverage {
  /** `absent` includes the dropped. `excused` are those that are not up, on a host that is not active. */
  readonly counts: Record<'declared' | 'up' | 'down' | 'absent' | 'unknown' | 'excused', number>;
  /** Those that are not up, the worst first. */
  readonly targets: TargetHealth[];
}

/** The last time that a Prometheus was asked. */
export interface Asking {
  readonly url: string;
  readonly time: string | null;
  /** Why its targets are not known. */
  readonly error: string | null;
}

/** A declared target, or anything else that Prometheus scrapes on a host. */
export type HostScraping = Omit<TargetHealth, 'application'>;

/** GET /api/ui/coverage and /api/ui/health */
export interface PageCoverage {
  /** With none configured, the rest is left out. */
  readonly servers: Asking[];
  readonly counts?: Coverage['counts'];
  readonly targets?: HostScraping[];
}

export function countsText({ declared, up, down, absent, unknown }: Coverage['counts']): string {
  return `${declared} declared: ${up} up, ${down} down, ${absent} absent${unknown > 0 ? `, ${unknown} unknown` : ''}`;
}
