// Builds dist/ by running each step in build/. A step is a module whose default export does the work.
import { readdirSync, rmSync } from 'node:fs';

rmSync('dist', { recursive: true, force: true });
for (const step of readdirSync(new URL('build', import.meta.url)).sort()) {
  const { default: build } = (await import(`./build/${step}`)) as { default: () => void | Promise<void> };
  await build();
}
