import { hash, timingSafeEqual } from 'node:crypto';
import type { IncomingMessage } from 'node:http';
import { SCOPES, type Only, type Scope } from '../model/access.js';
import { addressMatcher } from './addresses.js';
import type { ServerSettings, Token } from './settings.js';

/** Who sent a request, and what they may see. */
export interface Caller {
  /** The token's name. Absent if the server has no tokens, or on a public route called without one. */
  readonly name?: string;
  readonly scopes: readonly Scope[];
  /** Every route that answers with any part of the fleet must apply this. */
  readonly only?: Only;
  /** What a trusted proxy says of the person. It is for display and logs, and grants nothing. */
  readonly identity?: { readonly user?: string; readonly email?: string };
}

const EVERYONE: Caller = { scopes: SCOPES };
const STRANGER: Caller = { scopes: [] };

export function allows(caller: Caller, scope: Scope): boolean {
  return caller.scopes.includes(scope) || (scope === 'discovery' && caller.scopes.includes('read'));
}

/** The token in an Authorization header: a bearer token, or the password of any Basic user. */
function presentedToken(header = ''): string | undefined {
  const [, scheme, value = ''] = /^(bearer|basic) +(\S+)$/i.exec(header) ?? [];
  if (scheme === undefined) return undefined;
  if (scheme.toLowerCase() === 'bearer') return value;
  return /^[^:]*:(.+)$/s.exec(Buffer.from(value, 'base64').toString())?.[1];
}

function digest(token: string): Buffer {
  return hash('sha256', token, 'buffer');
}

/** Node reads header bytes as Latin-1; proxies write names in UTF-8. */
function headerText(request: IncomingMessage, name: string): string | undefined {
  const value = request.headers[name];
  return typeof value === 'string' && value !== '' ? Buffer.from(value, 'latin1').toString() : undefined;
}

/** The tokens that a server accepts. */
export class Keyring {
  private readonly known: { digest: Buffer; caller: Caller }[];

  constructor(tokens: readonly Token[] = []) {
    this.known = tokens.map(({ token, name, scopes, only }) => ({
      digest: digest(token),
      caller: { name, scopes, only },
    }));
  }

  callerWith(token: string | undefined): Caller {
    if (this.known.length === 0) return EVERYONE;
    if (token === undefined) return STRANGER;
    // Digests of one length, and all of them compared: the time taken tells nothing of any token.
    const presented = digest(token);
    return this.known.filter((each) => timingSafeEqual(each.digest, presented))[0]?.caller ?? STRANGER;
  }

  replace(name: string, token: string): void {
    const owner = this.callerWith(token).name;
    if (owner !== undefined) throw new Error(`it is the same as the token ${owner}`);
    for (const each of this.known) if (each.caller.name === name) each.digest = digest(token);
  }
}

export function callerIdentifier(settings: ServerSettings, keyring: Keyring): (request: IncomingMessage) => Caller {
  const isTrustedProxy = addressMatcher(settings.trustedProxies ?? []);
  return (request) => {
    const caller = keyring.callerWith(presentedToken(request.headers.authorization));
    const user = headerText(request, 'x-forwarded-user');
    const email = headerText(request, 'x-forwarded-email');
    if ((user ?? email) === undefined || !isTrustedProxy(request.socket.remoteAddress ?? '')) return caller;
    return { ...caller, identity: { user, email } };
  };
}
