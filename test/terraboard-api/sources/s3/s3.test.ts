import { beforeAll, expect, it, vi } from 'vitest';
import { failureOf, LOCK, openWith } from '../../../support/backends/backend.js';
import { startStandIn } from '../../../support/backends/gateway.js';
import { MINIO_KEYS, startMinio } from '../../../support/backends/minio.js';
import { tempFolder } from '../../../support/files.js';
import { describeWith } from '../../../support/programs.js';
import { conformance, FIRST, SECOND } from '../conformance.js';
import { followsTerraform } from '../terraform.js';

/** DynamoDB's Scan, one row a page. As in DynamoDB, a filter may leave a page empty. */
function startDynamoDb(rows: Record<string, string | undefined>) {
  return startStandIn(({ headers, body }) => {
    const { TableName, ExclusiveStartKey, ConsistentRead } = JSON.parse(body);
    if (headers['x-amz-target'] !== 'DynamoDB_20120810.Scan' || TableName !== 'locks' || !ConsistentRead) {
      return { status: 400, body: { __type: `com.amazonaws.dynamodb.v20120810#${TableName}Exception` } };
    }
    const id = Object.keys(rows)[Object.keys(rows).indexOf(ExclusiveStartKey?.LockID.S) + 1];
    if (!id) return { body: { Items: [] } };
    return {
      body: {
        Items: rows[id] ? [{ LockID: { S: id }, Info: { S: rows[id] } }] : [],
        LastEvaluatedKey: { LockID: { S: id } },
      },
    };
  });
}

/** STS's AssumeRole, for a role that asks for an external id and has the keys to MinIO. */
function startSts() {
  return startStandIn(({ body }) => {
    const asked = new URLSearchParams(body);
    if (asked.get('Action') !== 'AssumeRole' || asked.get('ExternalId') !== 'the-external-id') {
      return {
        status: 403,
        body: '<ErrorResponse><Error><Code>AccessDenied</Code><Message>No</Message></Error></ErrorResponse>',
      };
    }
    const credentials = `
      <AccessKeyId>${MINIO_KEYS['access-key']}</AccessKeyId><SecretAccessKey>${MINIO_KEYS['secret-access-key']}</SecretAccessKey>
      <Expiration>${new Date(Date.now() + 3_600_000).toISOString()}</Expiration>`;
    return {
      body: `<AssumeRoleResponse><AssumeRoleResult><Credentials>${credentials}</Credentials></AssumeRoleResult></AssumeRoleResponse>`,
    };
  });
}

describeWith(['minio', 'terraform'], 's3 source, on MinIO', () => {
  let minio: Awaited<ReturnType<typeof startMinio>>;
  beforeAll(async () => {
    minio = await startMinio();
  });

  conformance(() => minio, { permission: 's3:ListBucket' });

  it('follows real Terraform, through its lock files and delete markers', async () => {
    const { settings } = await minio.area();
    const backend = `backend "s3" {
      bucket = "${settings.bucket}"
      key = "web/state"
      region = "us-east-1"
      endpoints = { s3 = "${minio.url}", sts = "${minio.url}", iam = "${minio.url}", dynamodb = "${minio.url}" }
      access_key = "${MINIO_KEYS['access-key']}"
      secret_key = "${MINIO_KEYS['secret-access-key']}"
      use_path_style = true
      use_lockfile = true
      skip_credentials_validation = true
      skip_requesting_account_id = true
      skip_metadata_api_check = true
    }`;
    const source = await followsTerraform({ backend, settings, paths: ['web/state', 'env:/staging/web/state'] });
    const [last] = await source.versions('env:/staging/web/state');
    expect(await source.text('env:/staging/web/state', last!.id)).toContain('terraform_data');
  });

  it('notices changes in a bucket without versioning, and keeps that content once versioning is on', async () => {
    const area = await minio.area(undefined, { versioned: false });
    const source = await openWith(area.settings);
    await area.write('web', SECOND);
    const before = await source.state('web');
    await area.write('web', FIRST);
    expect((await source.state('web'))!.token).not.toBe(before!.token);
    expect((await source.read('web'))!.version).toBeUndefined();

    await area.keepVersions();
    const { VersionId } = await area.write('web', SECOND);
    expect((await source.versions('web')).map(({ id }) => id)).toEqual([VersionId, 'null']);
    expect((await source.read('web'))!.version).toBe(VersionId);
    expect(await source.text('web', 'null')).toBe(FIRST);
  });

  it('keeps to its prefix, and leaves out backups and folders', async () => {
    const area = await minio.area();
    for (const key of ['prod/web', 'prod/web.backup', 'prod/empty/', 'production/web', 'dev/web'])
      await area.write(key, key.endsWith('/') ? Buffer.alloc(0) : FIRST);
    expect(await (await openWith({ ...area.settings, prefix: 'prod/' })).paths()).toEqual(['prod/web']);
  });

  it('takes the workspaces of the keys under its prefix, with their locks', async () => {
    const area = await minio.area();
    const wanted = ['env:/blue/prod/web', 'prod/web'];
    for (const key of [...wanted, 'env:/blue/dev/web', 'env:/prod/web']) await area.write(key, FIRST);
    await area.lock(wanted[0]!);
    const under = (prefix: string, more = {}) => openWith({ ...area.settings, prefix, ...more });
    const source = await under('prod/');
    expect(await source.paths()).toEqual(wanted);
    expect((await source.list([wanted[0]!])).states).toMatchObject([{ workspace: 'blue', lock: { id: LOCK.ID } }]);
    expect(await (await under('env:/blue/prod/')).paths()).toEqual([wanted[0]]);
    expect(await (await under('e')).paths()).toHaveLength(3);

    // As under a policy with a condition on s3:prefix.
    area.gateway.before = (request) => request.url!.includes('prefix=env') && delete request.headers.authorization;
    const states = [{ path: 'prod/web' }];
    expect(await source.list()).toMatchObject({
      states,
      gaps: [expect.stringMatching(/403.*add "env:\/" to exclude/)],
    });
    expect(await (await under('prod/', { exclude: 'env:/' })).list()).toMatchObject({ states, gaps: [] });
  });

  it.each([
    ['spaces', 'spaces/dev/web/state', 'dev'],
    ['spaces', 'env:/dev/web', 'default'],
    ['', 'dev/web', 'dev'],
    ['', 'web', 'default'],
  ])('with the workspace prefix "%s", finds %s in %s', async (prefix, key, workspace) => {
    const area = await minio.area();
    await area.write(key, FIRST);
    expect(await (await openWith({ ...area.settings, 'workspace-key-prefix': prefix })).state(key)).toMatchObject({
      workspace,
    });
  });

  it('lists a first apply as locked and empty, and downloads its lock once', async () => {
    const area = await minio.area();
    const source = await openWith(area.settings);
    await area.lock('web');
    await source.list();
    expect((await source.list()).states).toMatchObject([{ path: 'web', lock: { id: LOCK.ID } }]);
    expect(area.gateway.requests.filter((request) => request.includes('.tflock'))).toHaveLength(1);
    expect(await source.read('web')).toBeUndefined();
  });

  it('goes to the region that the bucket turns out to be in', async () => {
    const area = await minio.area();
    await area.write('web', FIRST);
    const regions: unknown[] = [];
    area.gateway.before = ({ headers }) => regions.push(headers.authorization!.split('/')[2]);
    area.gateway.instead = (_, response) => {
      area.gateway.instead = undefined;
      response
        .writeHead(301, { 'x-amz-bucket-region': 'ap-northeast-2' })
        .end('<Error><Code>PermanentRedirect</Code></Error>');
    };
    expect([await (await openWith(area.settings)).paths(), regions]).toEqual([['web'], ['ap-northeast-2']]);
  });

  it('does not take half a listing for the whole', async () => {
    const area = await minio.area();
    const start = '<ListBucketResult><Name>b</Name><IsTruncated>false</IsTruncated><Contents><Key>a</Key></Contents>';
    area.gateway.instead = (_, response) => response.end(start);
    await expect((await openWith(area.settings)).list()).rejects.toThrow("not the backend's own");
  });

  it("shows the DynamoDB table's locks for this bucket, across pages", async () => {
    const area = await minio.area();
    const { bucket } = area.settings;
    for (const key of ['web', 'db', 'odd']) await area.write(key, FIRST);
    const table = await startDynamoDb({
      [`${bucket}/db-md5`]: undefined,
      [`${bucket}0/db`]: JSON.stringify(LOCK),
      [`${bucket}/odd`]: 'not JSON',
      [`${bucket}/web`]: JSON.stringify(LOCK),
    });
    const withTable = (name: string, more = {}) =>
      openWith({ ...area.settings, 'dynamodb-table': name, 'dynamodb-endpoint': table.url, ...more });
    const { states } = await (await withTable('locks')).list();
    expect(states.map(({ path, lock }) => [path, lock && (lock.who ?? 'unknown')])).toEqual([
      ['db', undefined],
      ['odd', 'unknown'],
      ['web', LOCK.Who],
    ]);

    await expect((await withTable('AccessDenied')).list()).rejects.toThrow(/AccessDeniedException.*dynamodb:Scan/);
    expect((await failureOf((await withTable('ProvisionedThroughputExceeded')).list())).retry).toBeDefined();
    expect(await (await withTable('AccessDenied', { locks: false })).paths()).toHaveLength(3);
  });

  it('assumes a role with an external id, once for many calls', async () => {
    const area = await minio.area();
    await area.write('web', FIRST);
    const sts = await startSts();
    const role = { 'role-arn': 'arn:aws:iam::123456789012:role/states', 'sts-endpoint': sts.url };
    const settings = { ...area.settings, ...role, 'access-key': 'own-key', 'secret-access-key': 'own-secret' };
    const source = await openWith({ ...settings, 'external-id': 'the-external-id' });
    expect([await source.paths(), await source.text('web')]).toEqual([['web'], FIRST]);
    expect(sts.asked.map(({ headers }) => headers.authorization)).toEqual([expect.stringContaining('own-key/')]);
    await expect((await openWith(settings)).list()).rejects.toThrow(
      /^cannot assume the role .*AccessDenied.*sts:AssumeRole/,
    );
  });

  it('finds credentials in the environment, and in a profile', async ({ onTestFinished }) => {
    const area = await minio.area();
    await area.write('web', FIRST);
    const [id, secret] = Object.values(MINIO_KEYS);
    const home = tempFolder({
      credentials: `[states]\naws_access_key_id = ${id}\naws_secret_access_key = ${secret}\n`,
    });
    const settings = { ...area.settings, 'access-key': undefined, 'secret-access-key': undefined };
    onTestFinished(() => void vi.unstubAllEnvs());
    for (const name of Object.keys(process.env)) if (/^AWS_(?!EC2_METADATA)/.test(name)) vi.stubEnv(name, undefined);
    vi.stubEnv('AWS_CONFIG_FILE', `${home}/none`).stubEnv('AWS_SHARED_CREDENTIALS_FILE', `${home}/credentials`);
    expect(await (await openWith({ ...settings, profile: 'states' })).paths()).toEqual(['web']);
    vi.stubEnv('AWS_ACCESS_KEY_ID', id).stubEnv('AWS_SECRET_ACCESS_KEY', secret);
    expect(await (await openWith(settings)).paths()).toEqual(['web']);
  });

  it("sends a customer's key with a download", async () => {
    const area = await minio.area();
    const key = Buffer.alloc(32, 200).toString('base64');
    area.gateway.instead = ({ headers }, response) =>
      response.setHeader('etag', '"1"').end(headers['x-amz-server-side-encryption-customer-key']);
    expect(await (await openWith({ ...area.settings, 'sse-customer-key': key })).text('web')).toBe(key);
  });
});
