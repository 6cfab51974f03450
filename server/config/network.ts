// Where and how a service is reached.
import { createPrivateKey, X509Certificate } from 'node:crypto';
import { isIPv6 } from 'node:net';
import { z } from 'zod';
import { listSetting } from '../../core/model/settings.js';
import type { BaseUrl, Certificate, ListenAddress, ServerSettings } from '../../core/server/settings.js';
import { renewableFileSetting } from '../../core/settings/renewal.js';

/** A port alone stays on loopback; `:PORT` is every IPv4 address. */
function parseListen(text: string): ListenAddress | undefined {
  const match = /^(?:(?:\[([^\]]+)\]|([\w.-]*)):)?(\d{1,5})$/.exec(text.trim());
  if (!match) return undefined;
  const [, ipv6, name = '127.0.0.1', port] = match;
  if (Number(port) > 65535 || (ipv6 !== undefined && !isIPv6(ipv6))) return undefined;
  return { host: ipv6 ?? (name || '0.0.0.0'), port: Number(port) };
}

function parseWebUrl(text: string): URL | undefined {
  const url = /^https?:\/\//i.test(text) && URL.canParse(text) ? new URL(text) : undefined;
  return url && url.href === url.origin + url.pathname && !url.host.includes('*') ? url : undefined;
}

/** Only characters that need no escaping in a URL, a header or a page. */
function parseBaseUrl(text: string): BaseUrl | undefined {
  const url = parseWebUrl(text);
  // A host without its scheme would pass for a path.
  if (!url && /^[^/]*\./.test(text)) return undefined;
  const segments = (url?.pathname ?? text).split('/').filter(Boolean);
  if (!segments.every((segment) => /^(?!\.\.?$)[\w.~-]+$/.test(segment))) return undefined;
  return { path: segments.map((segment) => `/${segment}`).join(''), origin: url?.origin };
}

function parseOrigin(text: string): string | undefined {
  const url = parseWebUrl(text);
  return url?.pathname === '/' ? url.origin : undefined;
}

function parsedBy<T>(parse: (text: string) => T | undefined, message: string): z.ZodType<T, string> {
  return z.string(message).transform((text, context) => {
    const value = parse(text);
    if (value === undefined) context.addIssue(message);
    return value ?? z.NEVER;
  });
}

export const listenSetting = parsedBy(parseListen, 'must be HOST:PORT, such as 127.0.0.1:8080 or "[::1]:8080"');

export const baseUrlSetting = parsedBy(
  parseBaseUrl,
  'must be a path such as /kabang, or a URL such as https://ops.example.com/kabang',
);

const origin = parsedBy(parseOrigin, 'must be one origin, such as https://portal.example.com, with no path or "*"');

export const corsSettings = z.strictObject({
  origins: listSetting
    .pipe(z.array(origin))
    .describe('Each is one origin, such as `https://portal.example.com`. There is no `*`.'),
});

function attempt<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}

/** Each is a key, and what is wrong with its file. */
function problemsOf({ cert, key }: Certificate): [string, string][] {
  const certificate = attempt(() => new X509Certificate(cert));
  const privateKey = attempt(() => createPrivateKey(key));
  const problems: [string, string][] = [];
  if (!certificate) problems.push(['cert-file', 'must hold a certificate in PEM form']);
  if (!privateKey) problems.push(['key-file', 'must hold a private key in PEM form, without a passphrase']);
  if (certificate && privateKey && !certificate.checkPrivateKey(privateKey)) {
    problems.push(['key-file', 'is not the key of the first certificate in cert-file']);
  }
  return problems;
}

export function tlsSettings(folder: string): z.ZodType<NonNullable<ServerSettings['tls']>> {
  const file = renewableFileSetting(folder, z.string());
  return z
    .strictObject({
      'cert-file': file.describe('The certificate and then its chain, in PEM form.'),
      'key-file': file.describe('Its private key, without a passphrase.'),
    })
    .transform((files, context) => {
      const { 'cert-file': cert, 'key-file': key } = files;
      const first = { cert: cert.value, key: key.value };
      for (const [name, message] of problemsOf(first)) context.addIssue({ code: 'custom', path: [name], message });
      function read(): Certificate {
        const fresh = { cert: cert.read(), key: key.read() };
        const [problem] = problemsOf(fresh);
        if (problem) throw new Error(problem.join(' '));
        return fresh;
      }
      return { ...first, renewal: { files: [...cert.files, ...key.files], read } };
    });
}
