import { resolve } from 'node:path';
import { z } from 'zod';
import { listed, publicUrl, type Backend } from '../backend.js';
import { names, needs, rivals, text, webAddress, webSettings } from '../settings.js';

const schema = webSettings
  .extend({
    type: z.literal('kubernetes'),
    namespaces: names.refine(
      (list) => list.every((name) => /^[a-z\d][a-z\d-]*$/.test(name)),
      'the name of a namespace has only lower-case letters, digits and "-"',
    ),
    kubeconfig: text.optional(),
    context: text.optional(),
    address: webAddress.optional(),
    token: text.optional(),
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
