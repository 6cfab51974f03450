import { z } from 'zod';
import { publicUrl, type Backend } from '../backend.js';
import { prefix, text, webAddress, webSettings } from '../settings.js';

const schema = webSettings.extend({
  type: z.literal('consul').describe("Consul's key-value store."),
  address: webAddress.default('http://127.0.0.1:8500').describe("The agent's URL."),
  prefix: prefix.describe('Only the keys that start with it.'),
  token: text.optional().describe('A token with `key_prefix "<prefix>" { policy = "list" }`.'),
  datacenter: text.optional().describe("Without it, the agent's."),
});

export type ConsulSettings = z.output<typeof schema>;

export const consul = {
  schema,
  place: ({ address, prefix, datacenter }) =>
    `${publicUrl(address)}/v1/kv/${prefix.replace(/^\//, '')}${datacenter ? ` in ${datacenter}` : ''}`,
  open: async (settings, context) => (await import('./consul.js')).openConsul(settings, context),
} satisfies Backend<ConsulSettings>;
