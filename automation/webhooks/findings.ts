import { finding, type Finding } from '../../core/model/findings.js';
import { timeOf } from '../../core/model/typed-time.js';
import type { StoredWebhook, WebhookRecord } from '../../core/model/webhooks.js';

/** Kabang cannot see a receiver catch up, so a gap is shown for this long. */
const GAP_SHOWN_MS = 86_400_000;

export function hasRecentGap({ gap }: WebhookRecord, now: number): boolean {
  return gap !== undefined && (!gap.told || now - gap.at < GAP_SHOWN_MS);
}

export function webhookFindings({ name, record }: StoredWebhook, now: number): Finding[] {
  const { failing, gap } = record;
  const findings: Finding[] = [];
  if (failing) {
    const message = `The webhook ${name} has delivered nothing since ${timeOf(failing.since)}: ${failing.error}`;
    const fix = 'Mend the receiver, or its url, secret or token. The events wait, and follow in order.';
    findings.push(finding('webhook-failing', { message, fix }));
  }
  if (gap && hasRecentGap(record, now)) {
    const message = `The receiver of the webhook ${name} may have missed events after ${timeOf(gap.after)}: ${gap.reason}.`;
    const fix =
      'Bring the receiver up to date from /api/hosts. The webhook goes on with the events that the store has.';
    findings.push(finding('webhook-gap', { message, fix }));
  }
  return findings;
}
