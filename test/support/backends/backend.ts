// What the conformance suite needs of a backend: a way to put states in it as Terraform would.
import { openSource, sourceSettings } from '../../../terraboard-api/sources/registry.js';
import { afterFile } from '../cleanup.js';
import type { Gateway } from './gateway.js';

export type Settings = Record<string, unknown>;

/** A part of a backend that no other test uses: a bucket, a prefix, a database. */
export interface Area {
  settings: Settings;
  /** Writes a state, and gives its path. */
  put(name: string, content: string, workspace?: string): Promise<string>;
  remove(path: string): Promise<unknown>;
  /** Gives a function that unlocks. */
  lock?(path: string): Promise<() => Promise<unknown>>;
  /** Changes to the settings that the backend must refuse. */
  wrongCredentials?: Settings;
  /** Changes to the settings that name a place that is not there. */
  elsewhere: Settings;
  /** Makes pages small, where a real one holds thousands. It gives changes to the settings. */
  shortenPages?(): Promise<Settings>;
  /** Makes it unreachable, and gives a function that brings it back. */
  stop(this: void): Promise<() => Promise<unknown>>;
  /** What the source's requests pass through, if they are HTTP. */
  gateway?: Gateway;
}

export interface Backend {
  area(gateway?: Gateway): Promise<Area>;
}

export const LOCK = {
  ID: 'f3a1',
  Operation: 'OperationTypeApply',
  Who: 'kim@ci',
  Created: '2026-01-02T03:04:05.123456789Z',
};

let areas = 0;

export function areaName() {
  return `area${++areas}`;
}

/** A source as the server opens it, whose calls need no signal. */
export async function openWith(settings: Settings, { maxBytes = 2 ** 26, folder = '/' } = {}) {
  const opened = await openSource(sourceSettings.parse({ name: 'test', ...settings }), { folder, maxBytes });
  const { source } = opened;
  const signal = () => AbortSignal.timeout(120_000);
  const list = (paths?: string[]) => source.list(signal(), paths);
  const read = (path: string, version?: string) => source.read(path, signal(), version);
  afterFile(() => source.close?.());
  return {
    ...opened,
    list,
    read,
    paths: async () => (await list()).states.map(({ path }) => path).sort(),
    state: async (path: string) => (await list()).states.find((state) => state.path === path),
    versions: (path: string, limit = 100) => source.versions!(path, signal(), limit),
    async text(path: string, version?: string) {
      const content = await read(path, version);
      return content && Buffer.from(content.bytes).toString();
    },
  };
}

/** The error of a call that must fail. */
export function failureOf(call: Promise<unknown>): Promise<any> {
  return call.then(
    (result) => Promise.reject(new Error(`Expected a failure, but got ${JSON.stringify(result)}`)),
    (error) => error,
  );
}
