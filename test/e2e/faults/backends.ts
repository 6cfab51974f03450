// Three backends, each with one state, written the way Terraform writes it: half-done versions first.
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { renameSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import pg from 'pg';
import { afterFile } from '../../support/cleanup.js';
import { tempFolder } from '../../support/files.js';
import type { Postgres } from '../../support/stores.js';

export interface Backend {
  source: Record<string, unknown>;
  /** `between` gives the readers time to see each step. */
  apply(halfDone: string, done: string, between: () => Promise<unknown>): Promise<void>;
}

export function localBackend() {
  const root = tempFolder({ 'states/.keep': '' });
  const path = join(root, 'states');
  let folder = path;
  const file = () => join(folder, 'terraform.tfstate');
  const lock = () => join(folder, '.terraform.tfstate.lock.info');
  const setLock = (id: string | undefined) => (id ? writeFileSync(lock(), JSON.stringify({ ID: id })) : rmSync(lock()));
  return {
    source: { name: 'local', type: 'local', path },
    async apply(halfDone: string, done: string, between: () => Promise<unknown>) {
      setLock(randomUUID());
      for (const text of ['', halfDone, done.slice(0, done.length >> 1)]) {
        writeFileSync(file(), text);
        await between();
      }
      writeFileSync(file(), done);
      setLock(undefined);
    },
    setLock,
    /** With no lock to excuse it. */
    damage: (text: string | undefined) => (text === undefined ? rmSync(file()) : writeFileSync(file(), text)),
    setAway(away: boolean) {
      const next = away ? join(root, 'unmounted') : path;
      renameSync(folder, next);
      folder = next;
    },
  };
}

/** It shows no locks, so only whole versions are written to it. */
export async function httpBackend() {
  const backend = { text: '', mood: 'well' as 'well' | 'down' | 'short' | 'short without a length' };
  const server = createServer((request, response) => {
    const { text, mood } = backend;
    if (mood === 'down') return void request.socket.destroy();
    if (mood === 'short') response.setHeader('content-length', text.length).setHeader('connection', 'close');
    response.end(mood === 'well' ? text : text.slice(0, text.length >> 1));
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  afterFile(() => server.close().closeAllConnections());
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/state`;
  return Object.assign(backend, {
    source: { name: 'http', type: 'http', url, quiet: '200ms' },
    apply: async (_halfDone: string, done: string) => void (backend.text = done),
  });
}

export async function pgBackend(postgres: Postgres): Promise<Backend> {
  await postgres.query(`create schema terraform_remote_state;
    create table terraform_remote_state.states (id bigint primary key, name text, data text);
    insert into terraform_remote_state.states values (1, 'default', '')`);
  return {
    source: { name: 'pg', type: 'pg', url: postgres.url },
    async apply(halfDone, done, between) {
      const client = new pg.Client(postgres.url).on('error', () => {});
      await client.connect();
      await client.query('select pg_advisory_lock(1)');
      for (const text of [halfDone, done]) {
        await client.query('update terraform_remote_state.states set data = $1', [text]);
        if (text === halfDone) await between();
      }
      await client.end();
    },
  };
}
