import { renameSync, rmSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { tempFolder, writeFiles } from '../files.js';
import { LOCK, type Backend } from './backend.js';

export async function startLocal(): Promise<Backend> {
  return {
    async area() {
      const folder = join(tempFolder({ 'states/main.tf': '' }), 'states');
      return {
        settings: { type: 'local', path: folder },
        elsewhere: { path: `${folder}-missing` },
        async put(name, content, workspace) {
          const path = join(name, workspace ? `terraform.tfstate.d/${workspace}` : '', 'terraform.tfstate');
          writeFiles(folder, { [path]: content });
          return path;
        },
        remove: async (path) => rmSync(join(folder, path)),
        async lock(path) {
          const sidecar = join(folder, dirname(path), `.${basename(path)}.lock.info`);
          writeFileSync(sidecar, JSON.stringify(LOCK));
          return async () => rmSync(sidecar);
        },
        async stop() {
          renameSync(folder, `${folder}-away`);
          return async () => renameSync(`${folder}-away`, folder);
        },
      };
    },
  };
}
