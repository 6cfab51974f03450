import type { FastifyReply } from 'fastify';
import type { SendOptions } from '@fastify/send';

const WHOLE_FILES: SendOptions = { index: false, acceptRanges: false, etag: false, lastModified: false };

/**
 * Sends the file that a URL's `path` names inside `root`, or a 404. @fastify/send is what @fastify/static sends with.
 * Unlike that plugin it can be loaded on first use, so a restart does not wait for it.
 */
export async function sendFile(reply: FastifyReply, root: string, path: string, headers = {}): Promise<void> {
  const { default: send } = await import('@fastify/send');
  const found = await send(reply.request.raw, path, { ...WHOLE_FILES, root, cacheControl: false });
  if (found.type === 'error' && found.statusCode >= 500) throw found.metadata.error;
  if (found.type !== 'file') reply.callNotFound();
  else
    reply
      .code(found.statusCode)
      .headers({ ...found.headers, ...headers })
      .send(found.stream);
  await reply;
}
