import { once } from 'node:events';
import { connect, createServer, type AddressInfo, type Socket } from 'node:net';
import { afterFile } from './cleanup.js';

/** A loopback TCP link to a port that can go silent, as a network does, or cut answers short. */
export async function startLink(port: number) {
  const sockets = new Set<Socket>();
  let silent = false;
  let cutting = false;

  function forward(from: Socket, to: Socket, isAnswer: boolean) {
    sockets.add(from);
    from
      .on('error', () => {})
      .on('data', (data) => {
        if (!cutting || !isAnswer) return void to.write(data);
        to.end(data.subarray(0, data.length >> 1));
        from.pause();
      });
    from.on('close', () => (sockets.delete(from), silent || to.destroy()));
    if (silent) from.pause();
  }

  const server = createServer((client) => {
    const upstream = connect(port, '127.0.0.1');
    forward(client, upstream, false);
    forward(upstream, client, true);
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');

  function reset() {
    for (const socket of sockets) socket.destroy();
  }
  function setSilent(value: boolean) {
    silent = value;
    for (const socket of sockets) socket[value ? 'pause' : 'resume']();
  }

  afterFile(() => (reset(), server.close()));
  return {
    port: (server.address() as AddressInfo).port,
    setSilent,
    setCutting: (value: boolean) => void (cutting = value),
  };
}
