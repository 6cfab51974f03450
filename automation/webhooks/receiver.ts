// One attempt to hand an event to a receiver, signed as Standard Webhooks.
import { Webhook } from 'standardwebhooks';
import type { Reply } from '../../core/net/transport.js';
import { openRemote } from '../remote.js';
import { Declined, type Receiver } from './deliver.js';
import type { WebhookSettings } from './settings.js';

const LONGEST_ANSWER_BYTES = 2 ** 16;

/** The body is never quoted or kept: it may echo the request. */
async function withoutBody(reply: Reply): Promise<Reply> {
  await reply.readBody().catch(() => {});
  return reply;
}

function retryAfterMs(header = ''): number {
  return (/^\d+$/.test(header) ? Number(header) * 1000 : Date.parse(header) - Date.now()) || 0;
}

export function openReceiver(settings: WebhookSettings): Receiver {
  const limits = { timeoutMs: settings.timeout, maxBytes: LONGEST_ANSWER_BYTES };
  const remote = openRemote(settings, limits);
  const { pathname, search } = new URL(settings.url);

  return {
    async deliver(event, signal) {
      const [body, now] = [JSON.stringify(event), new Date()];
      const signatures = settings['secret-file']()
        .split(/\s+/)
        .map((secret) => new Webhook(secret).sign(event.id, now, body));
      const headers = {
        'content-type': 'application/cloudevents+json; charset=utf-8',
        'webhook-id': event.id,
        'webhook-timestamp': String(Math.floor(now.getTime() / 1000)),
        'webhook-signature': signatures.join(' '),
      };
      const reply = await remote.send({ method: 'POST', path: pathname + search, headers, body, signal }, withoutBody);
      if (reply.status < 300) return;
      const note = reply.status < 400 ? ', and redirects are not followed' : '';
      throw new Declined(
        `${remote.origin} answered ${reply.status}${note}`,
        retryAfterMs(reply.headers['retry-after']),
      );
    },
    async probe() {
      const anonymous = openRemote({ ...settings, 'token-file': undefined }, limits);
      await anonymous.send({ method: 'OPTIONS', path: '/' }, withoutBody);
      return remote.origin;
    },
  };
}
