// Amazon S3, and whatever speaks its API.
import { GetObjectCommand, ListObjectsV2Command, ListObjectVersionsCommand, S3Client } from '@aws-sdk/client-s3';
import { unexpectedAnswer } from '../failures.js';
import { objectLister, type Bucket } from '../objects.js';
import { allPages } from '../pages.js';
import { listParts } from '../parts.js';
import type { BackendVersion, Listing, Source, SourceContext, StateContent } from '../source.js';
import { transportFor } from '../transport.js';
import { clientOptions, duringAws } from './aws.js';
import type { S3Settings } from './descriptor.js';

const LOCK_ENDING = '.tflock';

/** `<workspace prefix>/<workspace>/<key>`, or with an empty prefix `<workspace>/<key>`. */
function workspaceOf(key: string, prefix: string): string {
  const start = prefix === '' ? '' : `${prefix}/`;
  return (key.startsWith(start) && /^([^/]+)\/./s.exec(key.slice(start.length))?.[1]) || 'default';
}

/** Keys that are listed together: those that start with `prefix`, if it `has` them. */
interface Range {
  readonly prefix: string;
  readonly has: (key: string) => boolean;
  readonly permission: string;
}

/** Terraform puts the workspace before the key, so the workspaces of the keys under `prefix` lie elsewhere. */
function rangesOf({ prefix, 'workspace-key-prefix': folder }: S3Settings, { enters }: SourceContext): Range[] {
  const own = { prefix, has: (key: string) => key.startsWith(prefix), permission: 's3:ListBucket' };
  const start = `${folder}/`;
  if (folder === '' || start.startsWith(prefix) || prefix.startsWith(start) || !enters(folder)) return [own];
  const workspaces = {
    prefix: start,
    has: (key: string) => key.startsWith(start) && key.startsWith(prefix, key.indexOf('/', start.length) + 1),
    permission: `s3:ListBucket there too, or add "${start}" to exclude if no workspace is to be read`,
  };
  return [own, workspaces];
}

export async function openS3(settings: S3Settings, context: SourceContext): Promise<Source> {
  const { bucket: name, endpoint, 'sse-customer-key': customerKey } = settings;
  const transport = transportFor(settings, context);
  const options = clientOptions(settings, transport);
  const client = new S3Client({
    ...options,
    endpoint,
    forcePathStyle: settings['force-path-style'],
    followRegionRedirects: true,
  });
  const usesTable = settings.locks && settings['dynamodb-table'];
  const tableLocks = usesTable ? (await import('./dynamodb.js')).lockTable(settings, options) : undefined;

  function read(key: string, abortSignal: AbortSignal, version?: string): Promise<StateContent | undefined> {
    const permission = `${version ? 's3:GetObjectVersion' : 's3:GetObject'}, and kms:Decrypt if it is encrypted`;
    const encryption = customerKey ? { SSECustomerAlgorithm: 'AES256', SSECustomerKey: customerKey } : {};
    return duringAws({ operation: `download s3://${name}/${key}`, permission }, async () => {
      const command = new GetObjectCommand({ Bucket: name, Key: key, VersionId: version, ...encryption });
      const object = await client.send(command, { abortSignal }).catch((error: Error) => {
        if (['NoSuchKey', 'NoSuchVersion'].includes(error.name)) return undefined;
        throw error;
      });
      if (!object) return undefined;
      if (!object.ETag || !object.Body) throw unexpectedAnswer();
      // Without versioning, every content of a key has the version id "null".
      const id = object.VersionId === 'null' ? version : object.VersionId;
      return { bytes: await object.Body.transformToByteArray(), version: id, modifiedAt: object.LastModified };
    });
  }

  const bucket: Bucket = {
    read,
    lockOf: (key) => key + LOCK_ENDING,
    lockedBy: (key) => (key.endsWith(LOCK_ENDING) ? key.slice(0, -LOCK_ENDING.length) : undefined),
    workspaceOf: (key) => workspaceOf(key, settings['workspace-key-prefix']),
    async page(prefix, cursor, abortSignal) {
      const command = new ListObjectsV2Command({ Bucket: name, Prefix: prefix, ContinuationToken: cursor });
      const page = await client.send(command, { abortSignal });
      if (page.IsTruncated === undefined || (page.IsTruncated && !page.NextContinuationToken)) throw unexpectedAnswer();
      const items = (page.Contents ?? []).map(({ Key = '', ETag, Size = 0 }) => ({
        key: Key,
        token: ETag,
        size: Size,
      }));
      return { items, next: page.IsTruncated ? page.NextContinuationToken : undefined };
    },
  };
  const ranges = rangesOf(settings, context).map((range) => {
    const accepts = (key: string): boolean => range.has(key) && context.accepts(key);
    return { ...range, list: objectLister(bucket, { ...settings, prefix: range.prefix }, { ...context, accepts }) };
  });

  async function list(signal: AbortSignal, paths?: readonly string[]): Promise<Listing> {
    const locks = await tableLocks?.(signal);
    const wanted = ranges.filter(({ has }) => paths?.some(has) ?? true);
    const { states, gaps } = await listParts(
      wanted,
      settings.concurrency,
      signal,
      ({ prefix, permission, has, list }) =>
        duringAws({ operation: `list s3://${name}/${prefix}`, permission }, () => list(signal, paths?.filter(has))),
    );
    return { states: states.map((state) => ({ ...state, lock: state.lock ?? locks?.get(state.path) })), gaps };
  }

  function versions(key: string, abortSignal: AbortSignal, limit: number): Promise<BackendVersion[]> {
    const step = { operation: `list the versions of s3://${name}/${key}`, permission: 's3:ListBucketVersions' };
    return duringAws(step, () =>
      allPages(async (cursor = '{}') => {
        const command = new ListObjectVersionsCommand({ Bucket: name, Prefix: key, ...(JSON.parse(cursor) as object) });
        const page = await client.send(command, { abortSignal });
        if (page.IsTruncated === undefined) throw unexpectedAnswer();
        const own = (page.Versions ?? []).filter(({ Key }) => Key === key);
        // The key sorts first. What follows it are the many versions of its lock.
        const more =
          page.IsTruncated && [...(page.Versions ?? []), ...(page.DeleteMarkers ?? [])].every(({ Key }) => Key === key);
        return {
          items: own.map(({ VersionId = 'null', LastModified }) => ({ id: VersionId, modifiedAt: LastModified })),
          next: more
            ? JSON.stringify({ KeyMarker: page.NextKeyMarker, VersionIdMarker: page.NextVersionIdMarker })
            : undefined,
        };
      }, limit),
    );
  }

  return { showsLocks: true, list, read, versions, close: transport.close };
}
