import { resolve } from 'node:path';
import { z } from 'zod';
import { listed, publicUrl, type Backend } from '../backend.js';
import { names, needs, rivals, text, webAddress, webSettings } from '../settings.js';

const schema = webSettings
  .extend({
    type: z.literal('kubernetes').describe("The Secrets of Terraform's `kubernetes` backend."),
    namespaces: names
      .refine(
        (list) => list.every((name) => /^[a-z\d][a-z\d-]*$/.test(name)),
        'the name of a namespace has only lower-case letters, digits and "-"',
      )
      .describe("The `namespace` of each backend block. Terraform's default is `default`."),
    kubeconfig: text
      .optional()
      .describe(
        'A file, which may give a token, a client certificate or an `exec` plugin, a CA and an HTTP proxy. Without this or `address`, the service account of the pod is used.',
      ),
    context: text.optional().describe("A context of `kubeconfig`. Without it, the file's current one."),
    address: webAddress
      .optional()
      .describe("The API server's URL, in place of `kubeconfig`. `cert-file` and `key-file` go only with this."),
    token: text.optional().describe('A bearer token for `address`.'),
  })
  .superRefine(needs({ context: 'kubeconfig', token: 'address', 'cert-file': 'address' }))
  .superRefine(rivals('kubeconfig', 'address'));

export type KubernetesSettings = z.output<typeof schema>;

function clusterOf({ address, kubeconfig, context }: KubernetesSettings, folder: string): string {
  if (address) return publicUrl(address);
  if (!kubeconfig) return "this pod's cluster";
  return `${context ? `the context ${context}` : 'the current context'} of ${resolve(folder, kubeconfig)}`;
}

export const kubernetes = {
  schema,
  place: (settings, folder) => `the Secrets of ${listed(settings.namespaces)} in ${clusterOf(settings, folder)}`,
  open: async (settings, context) => (await import('./kubernetes.js')).openKubernetes(settings, context),
} satisfies Backend<KubernetesSettings>;
