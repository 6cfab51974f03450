import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, it } from 'vitest';
import { ROOT, tempFolder } from '../support/files.js';
import { startKabang } from '../support/kabang.js';
import { succeed } from '../support/processes.js';
import { describeWith, program } from '../support/programs.js';
import { CLIS } from '../support/terraform.js';

const EXAMPLES = join(ROOT, 'examples');

async function servedFleet(folder: string) {
  const server = await startKabang(['serve', '--config', join(folder, 'kabang.yaml')]);
  const paths = ['/inventory', '/http-sd', '/http-sd/endpoints', '/http-sd/probes', '/api/findings'];
  const fleet = Object.fromEntries(await Promise.all(paths.map(async (path) => [path, await server.get(path)])));
  await server.stop();
  return fleet;
}

describe('the example fleet', () => {
  let fleet: Record<string, any>;

  beforeAll(async () => {
    fleet = await servedFleet(EXAMPLES);
  });

  it('has eleven hosts, all on loopback, and no finding', () => {
    const addresses = Object.values(fleet['/inventory']._meta.hostvars).map(({ ansible_host }: any) => ansible_host);
    expect(addresses).toEqual(Array.from({ length: 11 }, () => expect.stringMatching(/^127\./)));
    expect(fleet['/api/findings']).toEqual({ findings: [] });
  });

  it('joins a host to the application of another state and its own environment', () => {
    expect(fleet['/inventory']._meta.hostvars['openbanking-api-dr-01']).toMatchObject({
      kabang_state: 'example/recovery.tfstate',
      kabang_domains: ['https://openbanking.example.com'],
      kabang_zone: 'busan',
    });
  });

  it('has a host with two applications', () => {
    expect(fleet['/inventory']._meta.hostvars['card-02'].kabang_applications).toMatchObject([
      { application: 'card-api' },
      { application: 'settlement' },
    ]);
  });

  for (const cli of CLIS) {
    describeWith([cli], `applied by ${cli}`, () => {
      it('is the fleet of the committed states (examples/write-states.sh renews them)', async () => {
        const folder = tempFolder();
        cpSync(join(EXAMPLES, 'kabang.yaml'), join(folder, 'kabang.yaml'));
        const env = { TERRAFORM: program(cli), HOME: tempFolder() };
        await succeed(join(EXAMPLES, 'write-states.sh'), [join(folder, 'states')], { env });
        expect(await servedFleet(folder)).toEqual(fleet);
      });
    });
  }
});
