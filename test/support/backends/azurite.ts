import { join } from 'node:path';
import { ContainerClient, ContainerSASPermissions, StorageSharedKeyCredential } from '@azure/storage-blob';
import { ROOT, tempFolder } from '../files.js';
import { start } from '../processes.js';
import { areaName, LOCK } from './backend.js';
import { gatewayTo, type Gateway } from './gateway.js';

const ACCOUNT = 'kabangtest';
const KEY = Buffer.from('azurite-account-key').toString('base64');

export async function startAzurite() {
  const main = join(ROOT, 'node_modules/azurite/dist/src/blob/main.js');
  const flags = [
    '--disableTelemetry',
    '--inMemoryPersistence',
    '--silent',
    '--skipApiVersionCheck',
    '--disableProductStyleUrl',
  ];
  const options = { cwd: tempFolder(), env: { AZURITE_ACCOUNTS: `${ACCOUNT}:${KEY}` } };
  const server = start(process.execPath, [main, '--blobHost', '127.0.0.1', '--blobPort', '0', ...flags], options);
  const url = await server.until(() => /listens on (http:\S+)/.exec(server.output.stdout)?.[1]);

  async function area(given?: Gateway) {
    const gateway = await gatewayTo(url, given);
    const name = areaName();
    const container = new ContainerClient(`${url}/${ACCOUNT}/${name}`, new StorageSharedKeyCredential(ACCOUNT, KEY));
    await container.create();
    const written = new Set<string>();

    async function withSas(rights: string) {
      const options = {
        permissions: ContainerSASPermissions.parse(rights),
        expiresOn: new Date(Date.now() + 3_600_000),
      };
      return { 'access-key': undefined, 'sas-token': new URL(await container.generateSasUrl(options)).search };
    }

    return {
      settings: {
        type: 'azurerm',
        account: ACCOUNT,
        container: name,
        endpoint: `${gateway.url}/${ACCOUNT}`,
        'access-key': KEY,
      },
      wrongCredentials: { 'access-key': 'wrong-credential' },
      elsewhere: { container: 'no-such-container' },
      gateway,
      stop: gateway.stop,
      withSas,
      /** A SAS does not cover the page size. */
      shortenPages() {
        gateway.before = (request) => (request.url += '&maxresults=7');
        return withSas('rl');
      },
      /** As with `snapshot = true`. */
      async put(key: string, content: string, workspace?: string) {
        const blob = container.getBlockBlobClient(workspace ? `${key}env:${workspace}` : key);
        if (written.has(blob.name)) await blob.createSnapshot();
        await blob.upload(content, Buffer.byteLength(content));
        written.add(blob.name);
        return blob.name;
      },
      remove: (path: string) => container.deleteBlob(path, { deleteSnapshots: 'include' }),
      async lock(path: string) {
        const blob = container.getBlobClient(path);
        const lease = blob.getBlobLeaseClient();
        await lease.acquireLease(-1);
        await blob.setMetadata(
          { Terraformlockid: btoa(JSON.stringify(LOCK)) },
          { conditions: { leaseId: lease.leaseId } },
        );
        return () => lease.releaseLease();
      },
    };
  }

  return { area };
}
