// The small text formats inside declarations.

/** What stands in for a secret, everywhere. */
export const REDACTED = '(sensitive)';

export const PRIVATE_KEY_TEXT =
  /-----BEGIN [A-Z0-9 ]*PRIVATE KEY|---- BEGIN SSH2 [A-Z ]*PRIVATE KEY|PuTTY-User-Key-File-/;

const OCTET = '(?:25[0-5]|2[0-4]\\d|1\\d\\d|[1-9]?\\d)';
const IPV4 = new RegExp(`^${OCTET}(?:\\.${OCTET}){3}$`);

/** One spelling for each address, to compare by; undefined if the text is not an IP address. */
export function canonicalIp(text: string): string | undefined {
  if (IPV4.test(text)) return text;
  const url = `http://[${text}]`;
  return /^[0-9a-f:.]+$/i.test(text) && URL.canParse(url) ? new URL(url).hostname.slice(1, -1) : undefined;
}

export function isPort(value: number): boolean {
  return Number.isInteger(value) && value >= 1 && value <= 65535;
}

export interface PortEntry {
  port: number;
  protocol: 'tcp' | 'udp';
  name?: string;
}

/** Reads an entry of `ports`: `PORT[/tcp|/udp][:name]`. */
export function parsePortEntry(text: string): PortEntry | undefined {
  const match = /^(\d{1,5})(?:\/(tcp|udp))?(?::(\S.*))?$/.exec(text);
  const port = Number(match?.[1]);
  if (!match || !isPort(port)) return undefined;
  return { port, protocol: match[2] === 'udp' ? 'udp' : 'tcp', name: match[3] };
}

/** Text as part of a classic Prometheus label name. */
export function labelSafe(text: string): string {
  return /\W/.test(text) ? text.replace(/\W/gu, '_') : text;
}

/** Labels under this prefix are Kabang's own. */
export const OWN_LABEL_PREFIX = '__meta_kabang_';

/** The label that carries the port of a `metrics` key. */
export function metricLabel(key: string): string {
  const name = labelSafe(key);
  return name.startsWith('__meta_') ? name : `__meta_${name}`;
}

/** The job of a `metrics` key that `scrape` does not name one for. */
export function defaultJob(key: string): string {
  const name = metricLabel(key).slice('__meta_'.length);
  return name.replace(/_\d+$/, '') || name;
}
