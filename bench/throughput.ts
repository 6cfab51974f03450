import { writeFileSync } from 'node:fs';
import { connect } from 'node:net';
import { join } from 'node:path';
import { tempFolder } from '../test/support/files.js';
import { start } from '../test/support/processes.js';
import { inTurn, type Figure } from './report.js';
import { benchFile, bytesAt, type Server } from './server.js';

const CONNECTIONS = 2;
const RUN_MS = 1500;

/** It only counts bytes, so that the client is not what is measured. */
function poll(port: number, length: number, until: number): Promise<number> {
  return new Promise((resolve, reject) => {
    const buffer = Buffer.alloc(2 ** 20);
    let [answers, awaited] = [0, 0];
    function onRead(count: number): boolean {
      if (awaited === 0) awaited = buffer.indexOf('\r\n\r\n') + 4 + length;
      awaited -= count;
      if (awaited > 0) return true;
      answers += 1;
      if (performance.now() < until) ask();
      else socket.end(() => resolve(answers));
      return true;
    }
    const ask = (): unknown => socket.write(`GET /http-sd HTTP/1.1\r\nHost: 127.0.0.1:${port}\r\n\r\n`);
    const socket = connect({ host: '127.0.0.1', port, onread: { buffer, callback: onRead } }, ask).on('error', reject);
  });
}

async function requestsPerSecond(port: number, length: number): Promise<number> {
  const began = performance.now();
  const counts = await Promise.all(Array.from({ length: CONNECTIONS }, () => poll(port, length, began + RUN_MS)));
  return (counts.reduce((sum, count) => sum + count) * 1000) / (performance.now() - began);
}

export async function throughput(server: Server, size: string): Promise<Figure> {
  const body = (await bytesAt(`${server.url}/http-sd`)) as Buffer;
  const file = join(tempFolder(), 'answer.json');
  writeFileSync(file, body);
  const bare = start(process.execPath, [benchFile('bare-server.js'), file]);
  const { port } = await bare.until(() => JSON.parse(bare.output.stdout) as { port: number });
  const [value, baseline] = await inTurn(
    7,
    () => requestsPerSecond(Number(new URL(server.url).port), body.length),
    () => requestsPerSecond(port, body.length),
  );
  await bare.stop();
  const what = `\`/http-sd\` requests a second, ${size}`;
  return { what, unit: '/s', value, baseline: { name: 'bare `node:http`', value: baseline }, target: { least: 0.8 } };
}
