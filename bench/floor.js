// The floor: prints the milliseconds that one thread takes to read and JSON.parse the states in a folder.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

const folder = process.argv[2] ?? '.';
const began = performance.now();
for (const file of readdirSync(folder, { recursive: true, encoding: 'utf8' })) {
  if (file.endsWith('.tfstate')) JSON.parse(readFileSync(join(folder, file), 'utf8'));
}
console.log(performance.now() - began);
