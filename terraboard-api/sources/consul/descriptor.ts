import { z } from 'zod';
import { publicUrl, type Backend } from '../backend.js';
import { prefix, text, webAddress, webSettings } from '../settings.js';

const schema = webSettings.extend({
  type: z.literal('consul'),
  address: webAddress.default('http://127.0.0.1:8500'),
  prefix,
  token: text.optional(),
  datacenter: text.optional(),
});

export type ConsulSettings = z.output<typeof schema>;

export const consul = {
  schema,
  place: ({ address, prefix, datacenter }) =>
    `${publicUrl(address)}/v1/kv/${prefix.replace(/^\//, '')}${datacenter ? ` in ${datacenter}` : ''}`,
  open: async (settings, context) => (await import('./consul.js')).openConsul(settings, context),
} satisfies Backend<ConsulSettings>;
