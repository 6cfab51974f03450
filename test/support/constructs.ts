import { join } from 'node:path';
import * as cdktf from 'cdktf';
import * as cdktn from 'cdktn';
import { vi } from 'vitest';
import * as forCdktf from '../../provider/constructs/cdktf.js';
import * as forCdktn from '../../provider/constructs/cdktn.js';
import { tempFolder } from './files.js';

export const CARRIERS = ['null_resource', 'terraform_data', 'provider'] as const;

/** Each library with its entry point. Their APIs are the same, so tests are typed by the first. */
export const LIBRARIES = {
  cdktf: { ...cdktf, ...forCdktf },
  cdktn: { ...cdktn, ...forCdktn } as unknown as typeof cdktf & typeof forCdktf,
};
export type Library = typeof LIBRARIES.cdktf;

/** Builds an app and synthesises it. Gives the folder that holds a folder for each stack. */
export function synthesise(
  library: Library,
  format: 'json' | 'hcl',
  build: (app: cdktf.App, stacks: string) => void,
  config: cdktf.AppConfig = {},
) {
  const outdir = tempFolder();
  const stacks = join(outdir, 'stacks');
  vi.stubEnv('SYNTH_HCL_OUTPUT', String(format === 'hcl'));
  try {
    const app = new library.App({ outdir, stackTraces: false, ...config });
    build(app, stacks);
    app.synth();
  } finally {
    vi.unstubAllEnvs();
  }
  return stacks;
}
