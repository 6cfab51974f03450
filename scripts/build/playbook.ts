// Puts the files that the playbook runner hands to Ansible into dist/.
import { cpSync } from 'node:fs';

const SOURCE = 'automation/playbook/ansible';

export default function playbook(): void {
  cpSync(SOURCE, `dist/${SOURCE}`, { recursive: true, filter: (path) => !path.endsWith('__pycache__') });
}
