import { beforeAll, describe, expect, it } from 'vitest';
import { startAzurite } from '../../../support/backends/azurite.js';
import { failureOf, openWith } from '../../../support/backends/backend.js';
import { conformance, FIRST } from '../conformance.js';

describe('azurerm source, on Azurite', () => {
  let azurite: Awaited<ReturnType<typeof startAzurite>>;
  beforeAll(async () => {
    azurite = await startAzurite();
  });

  conformance(() => azurite, { permission: 'Storage Blob Data Reader' });

  it('reads with a SAS, and keeps to its prefix', async () => {
    const area = await azurite.area();
    for (const path of ['prod/web', 'dev/web']) await area.put(path, FIRST);
    const source = await openWith({ ...area.settings, prefix: 'prod/', ...(await area.withSas('rl')) });
    expect([await source.paths(), await source.text('prod/web')]).toEqual([['prod/web'], FIRST]);
  });

  it('names what a SAS lacks, and does not quote it', async () => {
    const area = await azurite.area();
    const source = await openWith({ ...area.settings, ...(await area.withSas('r')) });
    const { message } = await failureOf(source.list());
    expect(message).toMatch(/403.*read and list/);
    expect(message).not.toContain('sig=');
  });

  it('reads a blob of zero bytes, which a first lock makes', async () => {
    const area = await azurite.area();
    expect(await (await openWith(area.settings)).text(await area.put('web', ''))).toBe('');
  });

  // Azurite keeps snapshots, but no versions.
  it('orders the versions of an account that keeps them, without those that locks make', async () => {
    const area = await azurite.area();
    // Two have no checksum, as after an upload in blocks. Ten plans follow a rollback to the first content.
    const checksums = ['', '', 'one', 'one', 'one', 'two', ...Array(21).fill('one')];
    const ids = checksums.map((_, at) => `2026-01-01T00:00:00.${10 + at}00000Z`);
    const blobs = ids.map(
      (id, at) =>
        `<Blob><Name>web</Name><VersionId>${id}</VersionId>${at === ids.length - 1 ? '<IsCurrentVersion>true</IsCurrentVersion>' : ''}<Properties><Etag>1</Etag><Content-MD5>${btoa(checksums[at])}</Content-MD5></Properties></Blob>`,
    );
    const listing = `<EnumerationResults ContainerName="c"><Blobs>${blobs.join('')}</Blobs><NextMarker/></EnumerationResults>`;
    const answer = (body: string) => {
      area.gateway.instead = (_, response) =>
        response.writeHead(200, { 'x-ms-request-id': '1', 'content-type': 'application/xml' }).end(body);
    };
    const source = await openWith(area.settings);
    answer(listing);
    expect((await source.versions('web', 20)).map(({ id }) => id)).toEqual([6, 5, 2, 1, 0].map((at) => ids[at]));
    answer(listing.slice(0, listing.indexOf('</Blob>') + 7));
    await expect(source.list()).rejects.toThrow("not the backend's own");
  });
});
