// Requests that fetch cannot make: another Host header, a private authority, a body read slowly.
import { once } from 'node:events';
import { request as plainRequest, type IncomingMessage } from 'node:http';
import { request as tlsRequest, type RequestOptions } from 'node:https';
import { text } from 'node:stream/consumers';
import { createCertificate } from '../../provider/plugin/certificate.js';

/** Self-signed, for the name `localhost`. */
export function selfSigned() {
  const { key, certificate } = createCertificate();
  return { key, cert: certificate.toString() };
}

export function bearer(token: string) {
  return { authorization: `Bearer ${token}` };
}

/** Resolves when the headers have come. The body is left unread. */
export async function open(url: string, { body, ...options }: RequestOptions & { body?: string } = {}) {
  const request = (url.startsWith('https:') ? tlsRequest : plainRequest)(url, options);
  const [response] = await once(request.end(body), 'response');
  return response as IncomingMessage;
}

export async function send(url: string, options: RequestOptions & { body?: string } = {}) {
  const response = await open(url, options);
  return { status: response.statusCode, headers: response.headers, body: await text(response) };
}
