// The proxy variables, read as Terraform and curl read them: users have already tuned NO_PROXY for those.

/** A proxy's loopback is not ours, and it would be handed credentials for nothing. */
const LOOPBACK = /^(?:localhost|127(?:\.\d+){3}|\[::1\])$/;

function addressValue(text: string): number {
  if (!/^\d+(?:\.\d+){3}$/.test(text)) return NaN;
  return text.split('.').reduce((value, part) => value * 256 + Number(part), 0);
}

function exempts(entry: string, { hostname, port, protocol }: URL): boolean {
  const [, network, bits] = /^([\d.]+)\/(\d+)$/.exec(entry) ?? [];
  if (network) {
    const size = 2 ** (32 - Number(bits));
    return Math.floor(addressValue(hostname) / size) === Math.floor(addressValue(network) / size);
  }
  if (entry === '*' || `[${entry}]` === hostname) return true;
  const [, name, onlyPort] = /^\*?\.?(.+?)(?::(\d+))?$/.exec(entry) ?? [];
  if (!name || (onlyPort && onlyPort !== (port || (protocol === 'https:' ? '443' : '80')))) return false;
  return hostname === name || hostname.endsWith(`.${name}`);
}

/** The URL of the proxy for `url`, if there is one. */
export function proxyFor(url: URL, environment: NodeJS.ProcessEnv): string | undefined {
  const variable = (key: string): string => environment[key.toUpperCase()] || environment[key] || '';
  const name = `${url.protocol.slice(0, -1)}_proxy`;
  const proxy = variable(name).trim();
  if (!proxy || LOOPBACK.test(url.hostname)) return undefined;
  const exempt = variable('no_proxy')
    .toLowerCase()
    .split(/[\s,]+/);
  if (exempt.some((entry) => exempts(entry, url))) return undefined;
  const address = proxy.includes('://') ? proxy : `http://${proxy}`;
  // The text is not repeated: it may hold a password.
  if (!URL.canParse(address)) throw new Error(`The variable ${name.toUpperCase()} does not hold a URL`);
  return address;
}
