// Puts the files that `kabang awx init` writes into dist/, which is all that the package ships.
import { cpSync } from 'node:fs';
import { basename } from 'node:path';

const SOURCE = 'awx-inventory/project';
const TARGET = `dist/${SOURCE}`;

export default function awx(): void {
  cpSync(SOURCE, TARGET, { recursive: true, filter: (path) => !/^(?:\.|__pycache__$)/.test(basename(path)) });
  // The script and the collection must each work without the other, so the plugin imports its own copy.
  const collection = `${TARGET}/collections/ansible_collections/kabang/terraform`;
  cpSync(`${SOURCE}/inventory.py`, `${collection}/plugins/plugin_utils/inventory.py`);
}
