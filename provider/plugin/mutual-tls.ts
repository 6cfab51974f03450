import { X509Certificate } from 'node:crypto';
import type { Server } from 'node:net';
import { createServer } from 'node:tls';
import { createCertificate } from './certificate.js';

interface Transport {
  listener: Server;
  /** The certificate as the handshake gives it: base64 with no padding. */
  identity: string;
}

/**
 * Puts TLS in front of `server`, and lets through only the holder of the CLI's certificate. That one is compared byte
 * for byte: naming it as an authority would make Node parse all its public roots first, a third of the start-up time.
 */
export function behindMutualTls(server: Server, clientCertificate: string): Transport {
  const expected = new X509Certificate(clientCertificate).raw;
  const { key, certificate } = createCertificate();
  const askWithoutAuthority = { ca: [], requestCert: true, rejectUnauthorized: false };
  const options = { key, cert: certificate.toString(), ALPNProtocols: ['h2'], noDelay: true, ...askWithoutAuthority };
  const listener = createServer(options, (socket) => {
    if (socket.getPeerX509Certificate()?.raw.equals(expected)) server.emit('connection', socket);
    else socket.destroy();
  });
  return { listener, identity: certificate.raw.toString('base64').replaceAll('=', '') };
}
