// One source for each backend that Terraboard would have switched on.
import { booleanSetting } from '../../core/model/settings.js';
import { literalGlob } from '../../core/settings/literal-glob.js';
import { SECTIONS, type Terraboard } from './read.js';
import { variablesIn, type References } from './references.js';

/** `name` is a wish: it may yet be taken. */
export interface Draft {
  name: string;
  type: string;
  [key: string]: unknown;
}

/** A source's name is part of every state's id, so it must not change with a variable. */
function nameFrom(text: string | undefined, fallback: string): string {
  return text !== undefined && /^[\w.-]+$/.test(text) ? text : fallback;
}

/** True, false, or the text as written if it is a variable or a mistake. */
export function asSwitch(text: string | undefined): boolean | string | undefined {
  return text === undefined ? undefined : (booleanSetting.safeParse(text).data ?? text);
}

/** Terraboard's AWS library takes a bare host name for https. */
function withScheme(endpoint: string | undefined): string | undefined {
  return endpoint === undefined || /^\$\{|:\/\//.test(endpoint) ? endpoint : `https://${endpoint}`;
}

function s3Sources({ aws }: Terraboard, references: References, notes: string[]): Draft[] {
  return aws.flatMap((account, index) => {
    const buckets = account.s3.filter(({ bucket }) => bucket !== undefined);
    if (buckets.length === 0) return [];
    const role = account['app-role-arn'];
    const hide = (key: 'access-key' | 'secret-access-key' | 'session-token'): string | undefined =>
      role === undefined ? references.hide(account[key], SECTIONS.aws[key], `aws[${index}].${key}`) : undefined;
    if (role !== undefined && account['access-key'] !== undefined) {
      notes.push(
        `the keys of aws[${index}] are left out: as in Terraboard, the role is assumed with the default chain`,
      );
    }
    const endpoint = references.hideLogin(
      withScheme(account.endpoint),
      SECTIONS.aws.endpoint,
      `aws[${index}].endpoint`,
    );
    return buckets.map(({ bucket, 'file-extension': extensions, ...rest }) => ({
      name: nameFrom(bucket, 's3'),
      type: 's3',
      bucket,
      prefix: rest['key-prefix'],
      include: (extensions.length > 0 ? extensions : ['.tfstate']).map(
        (extension) => `*${variablesIn(extension).length > 0 ? extension : literalGlob(extension)}`,
      ),
      region: account.region,
      endpoint,
      'force-path-style': asSwitch(rest['force-path-style']) || undefined,
      'access-key': hide('access-key'),
      'secret-access-key': hide('secret-access-key'),
      'session-token': hide('session-token'),
      'role-arn': role,
      'external-id': role && references.hide(account['external-id'], 'AWS_EXTERNAL_ID', `aws[${index}].external-id`),
      'dynamodb-table': account['dynamodb-table'],
      // Terraboard's one endpoint serves both.
      'dynamodb-endpoint': account['dynamodb-table'] && endpoint,
    }));
  });
}

function gcsSources({ gcp }: Terraboard): Draft[] {
  return gcp.flatMap((project) =>
    project['gcs-bucket'].map((bucket) => ({
      name: nameFrom(bucket, 'gcs'),
      type: 'gcs',
      bucket,
      'credentials-file': project['gcp-sa-key-path'],
    })),
  );
}

function tokenSources(type: 'tfe' | 'gitlab', settings: Terraboard, references: References, notes: string[]): Draft[] {
  return settings[type].flatMap((entry: Terraboard['tfe'][number], index) => {
    const { address, token, organization } = entry;
    const place = `${type}[${index}]`;
    if (token === undefined) {
      if (address ?? organization) notes.push(`${place} is left out: it has no token`);
      return [];
    }
    if (type === 'gitlab') notes.push(`${place} walks the projects of its token; list "projects" to narrow that`);
    return {
      name: nameFrom(organization, type),
      type,
      address: references.hideLogin(address, SECTIONS[type].address, `${place}.address`),
      organization,
      token: references.hide(token, SECTIONS[type].token, `${place}.token`),
    };
  });
}

export function draftSources(settings: Terraboard, references: References, notes: string[]): Draft[] {
  function turnedOff(key: keyof Terraboard['provider']): false | undefined {
    const value = asSwitch(settings.provider[key]);
    if (typeof value === 'string') notes.push(`provider.${key} is left out: it is neither true nor false`);
    return value === true ? false : undefined;
  }

  const everywhere = { versions: turnedOff('no-versioning'), locks: turnedOff('no-locks') };
  if (everywhere.locks === false) {
    notes.push('with locks: false each removal waits for settle-timeout; let Kabang see locks, or set "quiet"');
  }
  return [
    ...s3Sources(settings, references, notes),
    ...gcsSources(settings),
    ...tokenSources('tfe', settings, references, notes),
    ...tokenSources('gitlab', settings, references, notes),
  ].map((draft) => ({ ...draft, ...everywhere }));
}
