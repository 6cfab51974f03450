// Terraform's gcs backend, through the JSON API of Google Cloud Storage.
import { createHash } from 'node:crypto';
import { posix } from 'node:path';
import { z } from 'zod';
import { messageOf } from '../../../core/model/errors.js';
import { during, unexpectedAnswer } from '../failures.js';
import { objectLister, type Bucket } from '../objects.js';
import { allPages, type Page } from '../pages.js';
import { SourceError, type BackendVersion, type Source, type SourceContext, type StateContent } from '../source.js';
import { readSetting } from '../tls.js';
import { bodyOf, dateOf, jsonOf, send, urlOf } from '../rest.js';
import { transportFor, type Answer, type SourceTransport } from '../transport.js';
import type { GcsSettings } from './descriptor.js';

const SCOPE = 'https://www.googleapis.com/auth/devstorage.read_only';
const FIELDS = 'kind,nextPageToken,items(name,generation,size,timeCreated,timeDeleted)';

const objectSchema = z.object({
  name: z.string(),
  generation: z.string(),
  size: z.coerce.number(),
  timeCreated: z.string().optional(),
  timeDeleted: z.string().optional(),
});
const pageSchema = z.object({
  kind: z.literal('storage#objects'),
  items: z.array(objectSchema).default([]),
  nextPageToken: z.string().optional(),
});

type GcsObject = z.output<typeof objectSchema>;
type Headers = Record<string, string>;

function credentialsOf({ name, 'credentials-file': file }: GcsSettings, folder: string): object | undefined {
  if (!file) return undefined;
  const text = readSetting(name, 'credentials-file', file, folder);
  try {
    return JSON.parse(text) as object;
  } catch {
    // The parser's message would quote the key.
    throw new Error(`The credentials-file of the source ${name} is not JSON: ${file}`);
  }
}

/** Gives a function for the headers that say who asks. Signing in takes the source's CA and proxy too. */
async function authorizer(
  settings: GcsSettings,
  transport: SourceTransport,
  folder: string,
): Promise<() => Promise<Headers>> {
  const token = settings['access-token'];
  if (token) return async () => ({ authorization: `Bearer ${token}` });

  async function fetchImplementation(input: string | URL | Request, init?: RequestInit): Promise<Response> {
    const request = new Request(input, init);
    const { status, headers, body } = await send(transport, new URL(request.url), {
      method: request.method,
      headers: Object.fromEntries(request.headers),
      body: request.body ? await request.text() : undefined,
      signal: AbortSignal.timeout(settings.timeout),
    });
    return new Response(body.toString() || null, { status, headers });
  }

  const { GoogleAuth } = await import('google-auth-library');
  const clientOptions = { transporterOptions: { fetchImplementation } };
  // Objects are read without a project. Naming one spares the library its search for it.
  const auth = new GoogleAuth({
    scopes: SCOPE,
    credentials: credentialsOf(settings, folder),
    projectId: 'none',
    clientOptions,
  });
  return async () => {
    const headers = await auth.getRequestHeaders().catch((error: unknown) => {
      throw new SourceError(`cannot sign in to Google Cloud: ${messageOf(error)}`, {});
    });
    return Object.fromEntries(headers);
  };
}

function encryptionHeaders(key: string): Headers {
  const hash = createHash('sha256').update(key, 'base64').digest('base64');
  return {
    'x-goog-encryption-algorithm': 'AES256',
    'x-goog-encryption-key': key,
    'x-goog-encryption-key-sha256': hash,
  };
}

/** Generations promise no order. The live version has no time of deletion. */
function newestFirst(a: GcsObject, b: GcsObject): number {
  const order = ({ timeDeleted, timeCreated }: GcsObject): string => `${timeDeleted ?? '~'} ${timeCreated}`;
  return order(a) < order(b) ? 1 : -1;
}

export async function openGcs(settings: GcsSettings, context: SourceContext): Promise<Source> {
  const transport = transportFor(settings, context);
  const authorize = await authorizer(settings, transport, context.folder);
  const objects = `/storage/v1/b/${encodeURIComponent(settings.bucket)}/o`;
  const permission = 'the role Storage Object Viewer';

  async function get(path: string, query: Partial<Headers>, signal: AbortSignal, more?: Headers): Promise<Answer> {
    return send(transport, urlOf(settings.endpoint, path, query), {
      headers: { ...(await authorize()), ...more },
      signal,
    });
  }

  async function page(query: Partial<Headers>, signal: AbortSignal): Promise<Page<GcsObject>> {
    const { items, nextPageToken } = jsonOf(await get(objects, { ...query, fields: FIELDS }, signal), pageSchema);
    return { items, next: nextPageToken };
  }

  function read(name: string, signal: AbortSignal, generation?: string): Promise<StateContent | undefined> {
    return during({ operation: `download gs://${settings.bucket}/${name}`, permission }, async () => {
      // Terraform does not encrypt locks.
      const key = bucket.lockedBy(name) ? undefined : settings['encryption-key'];
      const encryption = key ? encryptionHeaders(key) : undefined;
      const answer = await get(
        `${objects}/${encodeURIComponent(name)}`,
        { alt: 'media', generation },
        signal,
        encryption,
      );
      if (answer.status === 404) return undefined;
      const content = { bytes: bodyOf(answer), version: answer.headers['x-goog-generation'] };
      if (!content.version) throw unexpectedAnswer();
      return { ...content, modifiedAt: dateOf(answer.headers['last-modified']) };
    });
  }

  function versions(name: string, signal: AbortSignal, limit: number): Promise<BackendVersion[]> {
    return during({ operation: `list the versions of gs://${settings.bucket}/${name}`, permission }, async () => {
      const all = await allPages((pageToken) => page({ prefix: name, versions: 'true', pageToken }, signal));
      const own = all.filter((object) => object.name === name).sort(newestFirst);
      return own
        .slice(0, limit)
        .map(({ generation, timeCreated }) => ({ id: generation, modifiedAt: dateOf(timeCreated) }));
    });
  }

  const bucket: Bucket = {
    read,
    lockOf: (key) => `${key.replace(/\.tfstate$/, '')}.tflock`,
    unlocksByToken: true,
    lockedBy: (key) => (key.endsWith('.tflock') ? key.replace(/\.tflock$/, '.tfstate') : undefined),
    workspaceOf: (key) => (key.endsWith('.tfstate') && posix.basename(key, '.tfstate')) || 'default',
    async page(prefix, pageToken, signal) {
      const { items, next } = await page({ prefix, pageToken }, signal);
      return { items: items.map(({ name, generation, size }) => ({ key: name, token: generation, size })), next };
    },
  };
  const listObjects = objectLister(bucket, settings, context);
  const listing = { operation: `list gs://${settings.bucket}/${settings.prefix}`, permission };

  return {
    showsLocks: true,
    list: async (signal, paths) => ({ states: await during(listing, () => listObjects(signal, paths)) }),
    read,
    versions,
    close: transport.close,
  };
}
