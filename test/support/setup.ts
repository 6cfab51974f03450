import fc from 'fast-check';
import { afterAll } from 'vitest';
import { cleanUp } from './cleanup.js';

afterAll(cleanUp);

// Property tests are repeatable. SEED=123 npm test explores other cases.
fc.configureGlobal({ seed: Number(process.env.SEED ?? 20261225) });

// Nothing that a test starts may look for updates, telemetry endpoints or cloud metadata.
Object.assign(process.env, {
  CHECKPOINT_DISABLE: '1',
  AWS_EC2_METADATA_DISABLED: 'true',
  METADATA_SERVER_DETECTION: 'none',
  MINIO_UPDATE: 'off',
});
