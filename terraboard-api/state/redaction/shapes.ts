// Credentials that are known by their shape. Each repetition is bounded, or is the end of its match, so that the time
// stays linear. An open one is written `x{8}x*`: V8 runs out of stack on `x{8,}` when a text has millions of them.
import { BUILT_IN } from './built-in.js';
import { isPlaceholder, looksGenerated } from './looks.js';
import { credentialAt, matchesOf, type Span } from './spans.js';

interface Shape {
  /** A quick test that most texts fail. */
  sign: RegExp;
  /** Its first group is the credential. */
  pattern: RegExp;
  only?: (credential: string) => boolean;
}

const PREFIX = BUILT_IN.vendors.prefixes.join('|');
const WORD = String.raw`"[^"\n]{1,256}"|'[^'\n]{1,256}'|[^\s"'|;-]\S*`;

function shape(sign: RegExp, pattern: RegExp | string, only?: Shape['only']): Shape {
  const { source, flags } = typeof pattern === 'string' ? { source: pattern, flags: 'i' } : pattern;
  return { sign, pattern: new RegExp(source, `dg${flags}`), only };
}

const SHAPES = [
  // A URL's password. People leave `/` and `@` unescaped, so it runs to the last `@`, but passes over `host:8080/a@b`.
  shape(/@/, /:\/\/[^\s:/[]{0,256}:(?!\d{1,5}[/?#])((?:(?!:\/\/)\S){1,4096})(?<!:\(sensitive\))@(?!sha256:)/),
  // A key as a URL's user, as Git hosts and Sentry take it.
  shape(
    /@/,
    /:\/\/([\w.-]{16,256})(?=(?::[^\s/@]{0,64})?@)/,
    (user) => looksGenerated(user) || (user.length >= 32 && /\d/.test(user)),
  ),
  // Go's MySQL driver: user:password@tcp(host)/database.
  shape(/@/, /(?<![^\s"'=(,])[\w.@-]{1,64}:(?!\/\/)(\S{1,256}?)@(?:(?:tcp[46]?|unix|cloudsql)\(|\/\w)/),
  // Oracle: user/password@database.
  shape(
    /oracle:|sqlplus|sqlldr|[mx]pdp|rman /i,
    /(?:jdbc:oracle:\w{1,8}:|\b(?:sqlplus|sqlldr|expdp|impdp|rman target)(?: -\w{1,8}){0,4} ["']?)[\w$#]{1,128}\/(\S{1,256}(?=@)|[^\s"']+)/i,
  ),
  shape(/@/, /(?<![^\s"'=])[\w$#]{1,128}\/([^\s/]{1,256})@(?:\/\/|\(DESCRIPTION|[\w.-]{1,256}:152\d\b)/i),
  // A line of .pgpass.
  shape(/:\d{4}:/, /(?<![^\s"'])[\w.*-]{1,256}:[56]43\d:[\w*-]{1,64}:[\w*-]{1,64}:([^\s"']+)/),

  shape(/[Bb]earer|Basic/, /\b(?:[Bb]earer|Basic) ([\w.~+/-]{8}[\w.~+/-]*=*)/, looksGenerated),
  // SQL.
  shape(
    /password|identified/i,
    /\b(?:password|identified(?: with \w{1,32})? by)[ (]{1,8}N?\\?'((?:[^'\n]|''){1,256})'/i,
  ),
  shape(
    /identified by/i,
    /\bidentified by (?!password\b)(\\?"[^"\n]{1,256}"|[\w$#]{1,256}(?=;| default| account|["']?$))/im,
  ),

  // Commands that take a password by position, or from their input.
  shape(
    /chpasswd/,
    /(?<=["']|^[ \t-]{0,32}|echo |<<< ?|\\n)[A-Za-z_][\w.-]{0,31}:(?!\/\/)((?:(?!\\n)\S){1,256}?)(?=\\n|["']?(?:\s|$|\|))/m,
  ),
  shape(
    /-stdin|sudo -S|realm |kinit /,
    String.raw`\b(?:echo(?: -[ne])?|printf) (${WORD.replace('\\S*', '\\S{0,256}')}) ?\|[^\n|]{0,128}(?:-stdin|sudo -S|realm join|kinit )`,
  ),
  shape(/SecureString/i, String.raw`ConvertTo-SecureString(?: -\w{1,16}){0,3} (${WORD})`),
  shape(
    /net user|rabbitmqctl/i,
    String.raw`\b(?:net user|rabbitmqctl (?:add_user|change_password)) \S{1,64} (?![/*])(${WORD})`,
  ),
  shape(
    /htpasswd/,
    String.raw`\bhtpasswd(?: -\w{1,8}){0,4} -(?=\w{0,8}b)\w{1,8}(?: -\w{1,8}){0,4}(?: \S{0,256}[./]\S{1,256})? \S{1,64} (${WORD})`,
  ),
  shape(/ pass:/, /-pass(?:in|out|word)? pass:(\S+)/),

  // A password's hash, as in /etc/shadow.
  shape(/\$/, /(\$(?:[156y]|2[aby]|apr1|argon2id?)\$[\w./=,+]{1,64}\$[\w./$=,+]{20}[\w./$=,+]*)/),
  // A JSON web token.
  shape(/eyJ/, /(?<![\w-])(eyJ[\w-]{8}[\w-]*\.[\w-]{2}[\w-]*\.[\w-]+)/),
  // A token that says what it is, whoever issued it: sk_live_…, tskey-auth-…, pat-….
  shape(
    /(?:sk|rk|key|token|pat|sec|secret)[_-]/,
    /(?<![\w/.-])((?:[sr]k|[a-z]{0,8}(?:key|token|pat|sec|secret))[_-](?:[a-z\d]{1,8}[_-]){0,2}[A-Za-z\d][\w-]{19}[\w-]*)/,
    (token) => /[A-Z]/.test(token) && looksGenerated(token),
  ),
  shape(
    new RegExp(PREFIX),
    new RegExp(String.raw`(?<![\w.-])((?:\w{14})?(?:${PREFIX})[\w-]{20}[\w-]*)`),
    looksGenerated,
  ),
  // A webhook, whose path is its password.
  shape(
    /hook/,
    /https:\/\/[^\s"']{0,128}?\b(?:web)?hook(?:s|b2)?\b[^\s"'/]{0,64}\/([\w/@-]{20}[\w/@-]*)/,
    looksGenerated,
  ),
];

/** Most texts fail this one test, and are spared the rest. */
const ANY_SIGN = new RegExp([...new Set(SHAPES.map(({ sign }) => sign.source))].join('|'), 'i');

export function shapedCredentials(text: string): Span[] {
  if (!ANY_SIGN.test(text)) return [];
  return SHAPES.filter(({ sign }) => sign.test(text)).flatMap(({ pattern, only }) =>
    matchesOf(pattern, text).flatMap(({ indices }) => {
      const span = credentialAt(text, ...(indices?.[1] as [number, number]));
      return span.credentials.every((found) => !isPlaceholder(found) && (only?.(found) ?? true)) ? [span] : [];
    }),
  );
}
