// What the S3, DynamoDB and STS clients share: credentials, the transport, and the reading of their errors.
import { Readable } from 'node:stream';
import { fromNodeProviderChain, fromTemporaryCredentials } from '@aws-sdk/credential-providers';
import { during, Refusal, unexpectedAnswer, type Step } from '../failures.js';
import { SourceError } from '../source.js';
import type { SourceTransport } from '../transport.js';
import type { S3Settings } from './descriptor.js';

// The notice is about later releases of the SDK than the one that Kabang pins, and would break a log in JSON.
process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED ??= 'true';

interface SignedRequest {
  protocol: string;
  hostname: string;
  port?: number;
  method: string;
  path: string;
  query?: Record<string, string | string[] | null>;
  headers: Record<string, string>;
  body?: string | Uint8Array;
}

interface SdkResponse {
  statusCode: number;
  headers: Record<string, string>;
}

interface RequestHandler {
  handle(request: SignedRequest, options?: { abortSignal?: unknown }): Promise<{ response: SdkResponse }>;
}

type Credentials = ReturnType<typeof fromNodeProviderChain>;

export interface ClientOptions {
  region: string;
  maxAttempts: number;
  requestHandler: RequestHandler;
  credentials: Credentials;
}

/** As in the signature, which escapes more than encodeURIComponent does. */
function escape(text: string): string {
  return encodeURIComponent(text).replace(/[!'()*]/g, (sign) => `%${sign.charCodeAt(0).toString(16).toUpperCase()}`);
}

function handlerOn(transport: SourceTransport): RequestHandler {
  return {
    async handle({ protocol, hostname, port, method, path, query = {}, headers, body }, options) {
      const parameters = Object.entries(query).map(([name, value]) => `${escape(name)}=${escape(String(value ?? ''))}`);
      const answer = await transport.exchange({
        origin: `${protocol}//${hostname}${port ? `:${port}` : ''}`,
        path: parameters.length > 0 ? `${path}?${parameters.join('&')}` : path,
        method,
        headers,
        body,
        signal: options?.abortSignal as AbortSignal | undefined,
      });
      const response = { statusCode: answer.status, headers: answer.headers, body: Readable.from([answer.body]) };
      return { response };
    },
  };
}

function translate(error: unknown): unknown {
  if (error instanceof SourceError || !(error instanceof Error)) return error;
  if (error.name === 'CredentialsProviderError') {
    return new SourceError(
      `cannot find AWS credentials: ${error.message}; set access-key or profile, or attach a role`,
      {},
    );
  }
  const { $response: response, $fault: fault } = error as { $response?: SdkResponse; $fault?: string };
  if (!response) return error;
  if (response.statusCode < 300) return unexpectedAnswer();
  const named = fault !== undefined && /^[A-Z]\w+$/.test(error.name) && !error.name.startsWith('Unknown');
  return new Refusal(response.statusCode, response.headers, named ? error.name : undefined);
}

export function duringAws<Result>(step: Step, work: () => Promise<Result>): Promise<Result> {
  return during(step, () => work().catch((error: unknown) => Promise.reject(translate(error))));
}

export function clientOptions(settings: S3Settings, transport: SourceTransport): ClientOptions {
  const { 'access-key': accessKeyId, 'secret-access-key': secretAccessKey, 'role-arn': role, profile } = settings;
  const region = settings.region ?? (process.env.AWS_REGION || process.env.AWS_DEFAULT_REGION || 'us-east-1');
  const shared = { region, maxAttempts: 1, requestHandler: handlerOn(transport) };
  const clientConfig = { ...shared, endpoint: settings['sts-endpoint'] ?? settings.endpoint };
  const own: Credentials =
    accessKeyId && secretAccessKey
      ? async () => ({ accessKeyId, secretAccessKey, sessionToken: settings['session-token'] })
      : // The endpoint is for STS alone, and the chain would give it to single sign-on too.
        fromNodeProviderChain({ profile, clientConfig: settings['sts-endpoint'] ? clientConfig : shared });
  if (!role) return { ...shared, credentials: own };

  const params = { RoleArn: role, ExternalId: settings['external-id'], RoleSessionName: 'kabang' };
  const assume = fromTemporaryCredentials({ masterCredentials: own, params, clientConfig });
  const step = { operation: `assume the role ${role}`, permission: 'sts:AssumeRole, with the right external-id' };
  return { ...shared, credentials: () => duringAws(step, () => assume()) };
}
