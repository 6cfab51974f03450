import { z } from 'zod';
import { listed, publicUrl, type Backend } from '../backend.js';
import { needs, text, webAddress, webSettings } from '../settings.js';

const schema = webSettings
  .extend({
    type: z.literal('http').describe("The server behind Terraform's `http` backend."),
    url: z
      .preprocess((value) => (typeof value === 'string' ? [value] : value), z.array(webAddress).min(1))
      .describe("The backend's `address`, or a list of them."),
    username: text.optional().describe('For Basic authentication.'),
    password: text.optional().describe('Goes with `username`.'),
    headers: z
      .record(z.string(), text)
      .refine(
        (headers) => Object.keys(headers).every((name) => /^[\w-]+$/.test(name)),
        'the name of a header has only letters, digits, "-" and "_"',
      )
      .optional()
      .describe('A map of further headers.'),
  })
  .superRefine(needs({ password: 'username' }));

export type HttpSettings = z.output<typeof schema>;

export const http = {
  schema,
  locksOptional: true,
  place: ({ url }) => listed(url.map(publicUrl)),
  open: async (settings, context) => (await import('./http.js')).openHttp(settings, context),
} satisfies Backend<HttpSettings>;
