// The names that mean a secret. Redaction hides what stands under them, and findings explain that it did.

function list(text: string): string[] {
  return text.trim().split(/\s+/);
}

export const SECRET_NAMES = {
  /** Words that mean a secret wherever they stand in a name. */
  words: list(`
    password passwords passwd passphrase passcode secret secrets token tokens credential credentials psk
    private_key private_keys privatekey privkey secret_key secretkey api_key api_keys apikey access_key accesskey
    account_key auth_key authkey master_key shared_key preshared_key signing_key encryption_key license_key client_key
    customer_key session_key connection_string connection_strings connectionstring conn_str bcrypt_hash keytab webhook_url
    kubeconfig kube_config kube_admin_config dockerconfigjson user_data userdata custom_data startup_script
  `),

  /** These count at the end of a longer word too, as in PGPASSWORD. */
  endings: list('password passwd passphrase secret token apikey'),

  /** Words that mean a secret only at the end of a name. */
  lastWords: list('pass dbpass pgpass storepass keypass requirepass masterauth pwd pw creds authorization plaintext'),

  /** After a secret word, these make it a fact about the secret: `token_ttl`, `password_length`. */
  descriptors: list(`
    id ids name names arn arns ref refs reference type types kind format mode method algorithm version versions
    ttl age lifetime duration validity timeout period interval expiry expiration expires rotation date time at days hours
    minutes seconds units length size bits count limit uses policy policies prevention requirements cidrs scopes
    path file filename dir url uri endpoint port header issuer
    audience enabled required authentication status state description fingerprint username
  `),

  /** These do so only straight after it: `token_service` is a service, but `password_sql_server` is a password. */
  neighbours: list('host server service manager store provider source user'),

  exemptNames: list(`
    http_tokens proxy_pass max_tokens image_pull_secrets existing_secret
    token.actions.githubusercontent.com:sub token.actions.githubusercontent.com:aud
  `),
};

const DESCRIPTORS = new Set(SECRET_NAMES.descriptors);
const NEIGHBOURS = new Set(SECRET_NAMES.neighbours);

/** `dbPassword`, `DB-PASSWORD` and `db.password2` all give `_db_password_…`, so whole words are found by substring. */
export function wordsOf(name: string): string {
  const split = name.replace(/(?<=[a-z])(?=[A-Z\d])|(?<=[A-Z])(?=[A-Z][a-z]{2}|\d)|(?<=\d)(?=[A-Za-z])/g, '_');
  return `_${split}_`.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, '_');
}

const SECRET_WORDS = [...SECRET_NAMES.words.map(wordsOf), ...SECRET_NAMES.endings.map((ending) => `${ending}_`)];
const LAST_WORDS = SECRET_NAMES.lastWords.map(wordsOf);

/** Takes what `wordsOf` gives. */
export function saysSecret(words: string): boolean {
  if (LAST_WORDS.some((word) => words.endsWith(word))) return true;
  return SECRET_WORDS.some((word) => {
    const at = words.lastIndexOf(word);
    if (at < 0) return false;
    const following = words.slice(at + word.length).split('_');
    return !NEIGHBOURS.has(following[0] ?? '') && !following.some((next) => DESCRIPTORS.has(next));
  });
}
