// Preloaded into the server. At each SIGUSR2 it prints the event loop's longest stall since the last one.
import { monitorEventLoopDelay } from 'node:perf_hooks';
import { isMainThread } from 'node:worker_threads';

if (isMainThread) {
  const delays = monitorEventLoopDelay({ resolution: 1 });
  delays.enable();
  process.on('SIGUSR2', () => {
    console.log(delays.max / 1e6);
    delays.reset();
  });
}
