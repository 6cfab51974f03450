// A kubeconfig's `exec` plugin. The official client would wait for ever for one that hangs or asks a question.
import { execFile, type ExecFileException } from 'node:child_process';
import { promisify } from 'node:util';
import { z } from 'zod';
import { formatDuration } from '../../../core/model/duration.js';
import { parseJson } from '../rest.js';
import { SourceError } from '../source.js';

export interface Plugin {
  apiVersion?: string;
  command: string;
  args?: string[] | null;
  env?: { name: string; value: string }[] | null;
}

const credentialSchema = z.object({
  status: z.object({
    token: z.string().optional(),
    clientCertificateData: z.string().optional(),
    clientKeyData: z.string().optional(),
    expirationTimestamp: z.string().nullish(),
  }),
});

export type Credential = z.output<typeof credentialSchema>['status'];

export function cannotSignIn(cause: string): SourceError {
  return new SourceError(`cannot sign in to Kubernetes: ${cause}`, {});
}

export async function runPlugin({ apiVersion, command, args, env }: Plugin, timeout: number): Promise<Credential> {
  const running = promisify(execFile)(command, args ?? [], {
    env: {
      ...process.env,
      ...Object.fromEntries((env ?? []).map(({ name, value }) => [name, value])),
      KUBERNETES_EXEC_INFO: JSON.stringify({ apiVersion, kind: 'ExecCredential', spec: { interactive: false } }),
    },
    timeout,
    killSignal: 'SIGKILL',
  });
  running.child.stdin?.end();
  // What it prints may be a credential, and so may its arguments. Its first line of errors says why it failed.
  const { stdout } = await running.catch(({ killed, code, stderr = '' }: ExecFileException) => {
    if (killed) throw cannotSignIn(`its plugin did not end within ${formatDuration(timeout)} (timeout)`);
    throw cannotSignIn(`its plugin ${command} failed: ${stderr.trim().split('\n')[0] || code}`);
  });
  try {
    return parseJson(Buffer.from(stdout), credentialSchema).status;
  } catch {
    throw cannotSignIn('its plugin printed no ExecCredential');
  }
}
