import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import { ansible, KABANG_INVENTORY } from '../test/support/ansible.js';
import { tempFolder } from '../test/support/files.js';
import { kabang } from '../test/support/kabang.js';
import { succeed } from '../test/support/processes.js';
import { writeFleet } from './fleet.js';
import { inTurn, milliseconds, print } from './report.js';
import { serveUntilAnswer } from './server.js';

const HOSTS = 10_000;

export async function inventory(): Promise<void> {
  const folder = tempFolder();
  writeFleet(folder, HOSTS);
  const { server } = await serveUntilAnswer(folder, HOSTS);
  const env = { TERRABOARD_URL: server.url };
  const json = await succeed(KABANG_INVENTORY, ['--list'], { env });
  const project = tempFolder({ 'ready.json': json, 'ready.sh': '#!/bin/sh\nexec /bin/cat "${0%.sh}.json"\n' });
  chmodSync(join(project, 'ready.sh'), 0o755);
  await kabang(['awx', 'init', project]);

  const { sync } = ansible();
  const timed = (source: string) => (): Promise<number> =>
    milliseconds(async () => {
      const { code, stderr } = await sync(source, env);
      if (code !== 0) throw new Error(stderr);
    });
  for (const [name, source] of Object.entries({
    'kabang-inventory': KABANG_INVENTORY,
    'inventory.py': join(project, 'inventory.py'),
  })) {
    const [value, ready] = await inTurn(5, timed(source), timed(join(project, 'ready.sh')));
    const what = `\`ansible-inventory --list --export\` with \`${name}\`, 10,000 hosts`;
    print({ what, unit: 'ms', value, baseline: { name: 'ready-made JSON', value: ready }, target: { most: 1.2 } });
  }
  await server.stop();
}
