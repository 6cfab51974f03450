// Unary gRPC on node:http2. Terraform starts a provider four times an apply, and a gRPC library would slow each start.
import type { ServerHttp2Stream } from 'node:http2';
import { messageOf } from '../../core/model/errors.js';

export type Method = (request: Uint8Array) => Uint8Array;

const STATUS = { ok: 0, resourceExhausted: 8, unimplemented: 12, internal: 13 };
const HEADERS = { ':status': 200, 'content-type': 'application/grpc' };

/** A message comes behind a flag for compression, which Terraform does not use, and its length. */
const PREFIX_BYTES = 5;

/** A request holds a resource up to three times, and a real one has about a kilobyte. */
const MAX_REQUEST_MIB = 16;

function fail(stream: ServerHttp2Stream, status: number, message: string): void {
  const trailers = { 'grpc-status': status, 'grpc-message': encodeURIComponent(message.toWellFormed()) };
  stream.respond({ ...HEADERS, ...trailers }, { endStream: true });
}

function succeed(stream: ServerHttp2Stream, response: Uint8Array): void {
  const prefix = Buffer.alloc(PREFIX_BYTES);
  prefix.writeUInt32BE(response.length, 1);
  stream.respond(HEADERS, { waitForTrailers: true });
  stream.once('wantTrailers', () => stream.sendTrailers({ 'grpc-status': STATUS.ok }));
  stream.end(Buffer.concat([prefix, response]));
}

/** Answers one call. Without a method it answers at once, since the call may be a stream that never ends. */
export function answer(stream: ServerHttp2Stream, method: Method | undefined): void {
  // The caller has gone, or has cancelled the call: there is nobody to tell.
  stream.on('error', () => {});
  if (!method) return fail(stream, STATUS.unimplemented, 'not implemented');

  const chunks: Buffer[] = [];
  let size = 0;
  const fits = (): boolean => size <= MAX_REQUEST_MIB * 2 ** 20;
  stream.on('data', (chunk: Buffer) => {
    size += chunk.length;
    if (fits()) chunks.push(chunk);
  });
  stream.on('end', () => {
    if (stream.closed || stream.destroyed) return;
    if (!fits()) {
      const advice = 'Keep large values, such as the contents of files, out of a declaration.';
      return fail(stream, STATUS.resourceExhausted, `The request is over ${MAX_REQUEST_MIB} MiB. ${advice}`);
    }
    try {
      succeed(stream, method(Buffer.concat(chunks).subarray(PREFIX_BYTES)));
    } catch (error) {
      fail(stream, STATUS.internal, messageOf(error));
    }
  });
}
