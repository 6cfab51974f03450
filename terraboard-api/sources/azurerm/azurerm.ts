// Terraform's azurerm backend: a blob for each state, locked by a lease.
import { Readable } from 'node:stream';
import { ContainerClient, RestError, StorageSharedKeyCredential } from '@azure/storage-blob';
import type { BlobItem, ContainerListBlobsOptions, IHttpClient } from '@azure/storage-blob';
import { during, Refusal, unexpectedAnswer, type Step } from '../failures.js';
import { parseLock } from '../lock.js';
import { prefixOf } from '../objects.js';
import { allPages } from '../pages.js';
import type { BackendVersion, ListedState, Listing, Source, SourceContext, StateContent } from '../source.js';
import { authoritiesOf } from '../tls.js';
import { urlOf } from '../rest.js';
import { transportFor, type SourceTransport } from '../transport.js';
import type { AzureSettings } from './descriptor.js';

type Settings = AzureSettings & { endpoint: string };

const SNAPSHOT = 'snapshot-';
/** Stands for the blob itself, in an account that keeps snapshots but no versions. */
const CURRENT = 'current';

const permission = 'the role Storage Blob Data Reader, or a SAS with read and list';

function clientOn(transport: SourceTransport): IHttpClient {
  return {
    async sendRequest(request) {
      const { origin, pathname, search } = new URL(request.url);
      const signal = request.abortSignal as AbortSignal | undefined;
      const sent = {
        origin,
        path: pathname + search,
        method: request.method,
        headers: request.headers.toJson(),
        signal,
      };
      const { status, headers: received, body } = await transport.exchange(sent);
      // The SDK would follow a redirect itself, and parse a login page as an empty listing.
      if (status >= 300) throw new Refusal(status, received, received['x-ms-error-code']);
      if (!received['x-ms-request-id']) throw unexpectedAnswer();
      const headers = request.headers.clone();
      for (const name of headers.headerNames()) headers.remove(name);
      for (const [name, value] of Object.entries(received)) headers.set(name, value);
      const streamed = request.streamResponseStatusCodes?.has(status);
      const content = streamed ? { readableStreamBody: Readable.from([body]) } : { bodyAsText: body.toString() };
      return { request, status, headers, ...content };
    },
  };
}

async function containerOf(settings: Settings, transport: SourceTransport, folder: string): Promise<ContainerClient> {
  const { account, 'access-key': key, 'sas-token': sas } = settings;
  const url = urlOf(settings.endpoint, `/${encodeURIComponent(settings.container)}`);
  const options = { httpClient: clientOn(transport), retryOptions: { maxTries: 1 } };
  if (sas) return new ContainerClient(`${url.href}?${sas.replace(/^\?/, '')}`, undefined, options);
  if (key) return new ContainerClient(url.href, new StorageSharedKeyCredential(account, key), options);
  const { DefaultAzureCredential } = await import('@azure/identity');
  const ca = authoritiesOf(settings, folder);
  const credential = new DefaultAzureCredential({ retryOptions: { maxRetries: 0 }, ...(ca && { tlsOptions: { ca } }) });
  return new ContainerClient(url.href, credential, options);
}

function duringAzure<Result>(operation: Step['operation'], work: () => Promise<Result>): Promise<Result> {
  return during({ operation, permission }, () =>
    work().catch((error: unknown) =>
      Promise.reject(error instanceof RestError && error.response ? unexpectedAnswer() : error),
    ),
  );
}

/** Names of metadata keep the case that their writer gave them. */
function metadataOf({ metadata = {} }: BlobItem, name: string): string | undefined {
  return Object.entries(metadata).find(([key]) => key.toLowerCase() === name)?.[1];
}

function toState(blob: BlobItem): ListedState {
  const { leaseStatus, etag } = blob.properties;
  const lock =
    leaseStatus === 'locked' ? parseLock(Buffer.from(metadataOf(blob, 'terraformlockid') ?? '', 'base64')) : undefined;
  return { path: blob.name, workspace: /.env:([^/]+)$/s.exec(blob.name)?.[1] ?? 'default', token: etag, lock };
}

function toVersion({
  snapshot,
  versionId,
  isCurrentVersion,
  properties,
}: BlobItem): BackendVersion & { order: string; md5: string } {
  const isCurrent = !snapshot && (isCurrentVersion === true || !versionId);
  // Both kinds of id are times, finer than lastModified. "~" sorts after any of them.
  const order = isCurrent ? '~' : snapshot || (versionId ?? '');
  const md5 = Buffer.from(properties.contentMD5 ?? []).toString('hex');
  return {
    id: snapshot ? SNAPSHOT + snapshot : (versionId ?? CURRENT),
    modifiedAt: properties.lastModified,
    order,
    md5,
  };
}

export async function openAzure(settings: Settings, context: SourceContext): Promise<Source> {
  const transport = transportFor(settings, context);
  const container = await containerOf(settings, transport, context.folder);

  function blobs(options: ContainerListBlobsOptions): Promise<BlobItem[]> {
    return allPages(async (continuationToken) => {
      const page = await container.listBlobsFlat(options).byPage({ continuationToken }).next();
      if (page.done || !page.value.containerName) throw unexpectedAnswer();
      return { items: page.value.segment.blobItems, next: page.value.continuationToken };
    });
  }

  function list(abortSignal: AbortSignal, paths?: readonly string[]): Promise<Listing> {
    return duringAzure(`list the container ${settings.container}`, async () => {
      const all = await blobs({ prefix: prefixOf(paths, settings.prefix), includeMetadata: true, abortSignal });
      const files = all.filter((blob) => !blob.name.endsWith('/') && !metadataOf(blob, 'hdi_isfolder'));
      return { states: files.filter(({ name }) => context.accepts(name)).map(toState) };
    });
  }

  function read(path: string, abortSignal: AbortSignal, version = CURRENT): Promise<StateContent | undefined> {
    let blob = container.getBlobClient(path);
    if (version.startsWith(SNAPSHOT)) blob = blob.withSnapshot(version.slice(SNAPSHOT.length));
    else if (version !== CURRENT) blob = blob.withVersion(version);
    return duringAzure(`download the blob ${path}`, async () => {
      const found = await blob.download(0, undefined, { abortSignal }).catch((error: unknown) => {
        if (error instanceof Refusal && error.code === 'BlobNotFound') return undefined;
        throw error;
      });
      if (!found?.readableStreamBody) return undefined;
      const id = version === CURRENT ? found.versionId : version;
      // Node's `buffer` would copy a large state once more, into a Blob.
      const chunks = (await (found.readableStreamBody as Readable).toArray()) as Buffer[];
      return { bytes: Buffer.concat(chunks), version: id, modifiedAt: found.lastModified };
    });
  }

  function versions(path: string, abortSignal: AbortSignal, limit: number): Promise<BackendVersion[]> {
    return duringAzure(`list the versions of the blob ${path}`, async () => {
      const all = await blobs({ prefix: path, includeSnapshots: true, includeVersions: true, abortSignal });
      const own = all.filter(({ name }) => name === path).map(toVersion);
      own.sort((a, b) => (a.order < b.order ? 1 : -1));
      // Terraform notes each lock and unlock in the metadata, which makes a version. Only the first of a content wrote it.
      return own
        .filter(({ md5 }, at) => !md5 || md5 !== own[at + 1]?.md5)
        .slice(0, limit)
        .map(({ id, modifiedAt }) => ({ id, modifiedAt }));
    });
  }

  return { showsLocks: true, list, read, versions, close: transport.close };
}
