// Each runner and each receiver, without a run or an event.
import type { Automation } from '../../automation/settings.js';
import { openReceiver } from '../../automation/webhooks/receiver.js';
import type { WebhookSettings } from '../../automation/webhooks/settings.js';
import { messageOf } from '../../core/model/errors.js';
import { withTimeout } from '../../core/net/wait.js';
import { mapParallel } from '../../terraboard-api/sources/parallel.js';
import type { Setup } from './local.js';
import { failed, ok, warning, type Result } from './report.js';

const AT_ONCE = 4;
const TIMEOUT_MS = 60_000;
const LOOPBACK = /^http:\/\/(?:localhost|127(?:\.\d+){3}|\[::1\])(?::|$)/;

async function checkRunner({ name, runner }: Automation): Promise<Result[]> {
  try {
    const checks = await withTimeout(async (signal) => (await runner.open()).check(signal), TIMEOUT_MS);
    return checks.map((check) => ({ ...check, name: `${name} (${check.name})` }));
  } catch (error) {
    return [
      { name: `${name} (${runner.type})`, ...failed(messageOf(error), `Check its settings under ${runner.type}.`) },
    ];
  }
}

async function checkReceiver(settings: WebhookSettings): Promise<Result> {
  const name = `${settings.name} (webhook)`;
  try {
    const origin = await openReceiver(settings).probe();
    const message = `${origin} answers; only an event can show that it accepts the path and the secret`;
    if (origin.startsWith('https:') || LOOPBACK.test(origin)) return { name, ...ok(message) };
    return { name, ...warning(`${origin} answers, but without encryption`, 'Give it an https:// url.') };
  } catch (error) {
    return { name, ...failed(messageOf(error), 'Check url and ca-file, and that the receiver is running.') };
  }
}

export async function checkAutomation({ automations, webhooks }: Setup): Promise<Result[]> {
  const runners = await mapParallel(automations, AT_ONCE, checkRunner);
  return [...runners.flat(), ...(await mapParallel(webhooks, AT_ONCE, checkReceiver))];
}
