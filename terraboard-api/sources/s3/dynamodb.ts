import { DynamoDBClient, ScanCommand, type AttributeValue } from '@aws-sdk/client-dynamodb';
import type { Lock } from '../../../core/model/status.js';
import { unexpectedAnswer } from '../failures.js';
import { parseLock } from '../lock.js';
import { allPages } from '../pages.js';
import { duringAws, type ClientOptions } from './aws.js';
import type { S3Settings } from './descriptor.js';

type Row = Record<string, AttributeValue>;

/** Gives a function that reads the bucket's locks, by the key of their state. */
export function lockTable(
  settings: S3Settings,
  options: ClientOptions,
): (signal: AbortSignal) => Promise<Map<string, Lock>> {
  const table = settings['dynamodb-table'];
  const client = new DynamoDBClient({ ...options, endpoint: settings['dynamodb-endpoint'] ?? settings.endpoint });
  const step = { operation: `read the locks in the DynamoDB table ${table}`, permission: 'dynamodb:Scan' };
  const bucket = `${settings.bucket}/`;

  function scan(abortSignal: AbortSignal): Promise<Row[]> {
    return allPages(async (cursor) => {
      const command = new ScanCommand({
        TableName: table,
        // A stale read would miss the lock of an apply that has just begun.
        ConsistentRead: true,
        // The table also has a digest for every state, and the locks of other buckets.
        FilterExpression: 'attribute_exists(Info)',
        ExclusiveStartKey: cursor === undefined ? undefined : { LockID: { S: cursor } },
      });
      const { Items: items, LastEvaluatedKey: last } = await client.send(command, { abortSignal });
      if (!items) throw unexpectedAnswer();
      return { items, next: last?.LockID?.S };
    });
  }

  return async (signal) => {
    const locks = new Map<string, Lock>();
    for (const { LockID: id, Info: info } of await duringAws(step, () => scan(signal))) {
      if (info && id?.S?.startsWith(bucket)) locks.set(id.S.slice(bucket.length), parseLock(info.S));
    }
    return locks;
  };
}
