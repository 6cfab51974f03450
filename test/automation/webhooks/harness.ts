import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';

export const SECRET = `whsec_${Buffer.from('a secret of thirty-two bytes....').toString('base64')}`;

interface Received {
  method: string;
  path: string;
  headers: Record<string, string>;
  body: string;
}

/** `answer` gives each request's status and headers, or nothing to leave it hanging. */
export async function startReceiver() {
  const receiver = {
    url: '',
    requests: [] as Received[],
    accepted: [] as any[],
    answer: (_request: Received): [number, Record<string, string>?] | undefined => [204],
    /** Such as `kabang.host.added a`. */
    lines: () => receiver.accepted.map(({ type, subject }) => [type, subject ?? []].flat().join(' ')),
  };
  const server = createServer((request, response) => {
    void text(request).then((body) => {
      const received = { method: request.method!, path: request.url!, headers: request.headers as any, body };
      receiver.requests.push(received);
      const answer = receiver.answer(received);
      if (answer && answer[0] < 300 && body) receiver.accepted.push(JSON.parse(body));
      // Some servers echo the request in their error pages.
      if (answer) response.writeHead(...answer).end(JSON.stringify(received));
    });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  receiver.url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return receiver;
}
