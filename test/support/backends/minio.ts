import {
  CreateBucketCommand,
  DeleteObjectCommand,
  PutBucketPolicyCommand,
  PutBucketVersioningCommand,
  PutObjectCommand,
  S3Client,
} from '@aws-sdk/client-s3';
import { afterFile } from '../cleanup.js';
import { tempFolder } from '../files.js';
import { freePort, start } from '../processes.js';
import { program } from '../programs.js';
import { areaName, LOCK } from './backend.js';
import { gatewayTo, type Gateway } from './gateway.js';

export const MINIO_KEYS = { 'access-key': 'kabang-test', 'secret-access-key': 'minio-secret-key' };

export async function startMinio() {
  const [accessKeyId, secretAccessKey] = Object.values(MINIO_KEYS) as [string, string];
  const address = `127.0.0.1:${await freePort()}`;
  const env = {
    HOME: tempFolder(),
    MINIO_ROOT_USER: accessKeyId,
    MINIO_ROOT_PASSWORD: secretAccessKey,
    MINIO_BROWSER: 'off',
    MINIO_UPDATE: 'off',
    MINIO_CALLHOME_ENABLE: 'off',
    // Smaller buffers, and no complaint about the kind of drive.
    MINIO_CI_CD: 'on',
    _MINIO_DRIVE_SYNC: 'off',
  };
  const server = start(program('minio'), ['server', tempFolder(), '--address', address, '--quiet'], { env });
  const url = `http://${address}`;
  const credentials = { accessKeyId, secretAccessKey };
  process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED = 'true';
  const client = new S3Client({ endpoint: url, region: 'us-east-1', forcePathStyle: true, credentials });
  afterFile(() => client.destroy());
  await server.until(async () => (await fetch(`${url}/minio/health/cluster`)).ok);

  async function area(given?: Gateway, { versioned = true } = {}) {
    const gateway = await gatewayTo(url, given);
    const Bucket = areaName();
    await client.send(new CreateBucketCommand({ Bucket }));
    const keepVersions = () =>
      client.send(new PutBucketVersioningCommand({ Bucket, VersioningConfiguration: { Status: 'Enabled' } }));
    if (versioned) await keepVersions();
    const write = (Key: string, Body: string | Buffer) => client.send(new PutObjectCommand({ Bucket, Key, Body }));
    const Statement = [
      {
        Effect: 'Allow',
        Principal: '*',
        Action: ['s3:ListBucket', 's3:PutObject'],
        Resource: [`arn:aws:s3:::${Bucket}`, `arn:aws:s3:::${Bucket}/*`],
      },
    ];
    const allowUnsigned = () =>
      client.send(new PutBucketPolicyCommand({ Bucket, Policy: JSON.stringify({ Version: '2012-10-17', Statement }) }));
    const remove = (Key: string) => client.send(new DeleteObjectCommand({ Bucket, Key }));
    return {
      settings: {
        type: 's3',
        bucket: Bucket,
        region: 'us-east-1',
        endpoint: gateway.url,
        'force-path-style': true,
        ...MINIO_KEYS,
      },
      wrongCredentials: { 'secret-access-key': 'wrong-credential' },
      elsewhere: { bucket: 'no-such-bucket' },
      gateway,
      stop: gateway.stop,
      write,
      remove,
      keepVersions,
      allowUnsigned,
      /** The signature covers the page size, so it goes. */
      async shortenPages() {
        await allowUnsigned();
        gateway.before = (request) => {
          delete request.headers.authorization;
          request.url += '&max-keys=7';
        };
        return {};
      },
      async put(name: string, content: string, workspace?: string) {
        const key = workspace ? `env:/${workspace}/${name}` : name;
        await write(key, content);
        return key;
      },
      async lock(key: string) {
        await write(`${key}.tflock`, JSON.stringify(LOCK));
        return () => remove(`${key}.tflock`);
      },
    };
  }

  return { url, area };
}
