import compress from '@fastify/compress';
import type { App } from './app.js';

/** Compresses the answers of the routes that are added after it, except those that say `compress: false`. */
export async function compressAnswers(app: App): Promise<void> {
  await app.register(compress, {
    encodings: ['gzip'],
    zlibOptions: { level: 1 },
    // Below this, compressing saves less than it costs.
    threshold: 16 * 1024,
    globalDecompression: false,
  });
}
