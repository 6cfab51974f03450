// Made-up secrets, none of them marked by Terraform. Model-labelled.
import { gzipSync } from 'node:zlib';
import { base64, hex, letters, madeUp, token, uuid } from '../made-up.js';

/** Could be a word, so only its surroundings give it away. */
export const WEAK = 'hunter2';
export const STRONG = madeUp('password', 20);

const jsonPart = (value: object) => Buffer.from(JSON.stringify(value)).toString('base64url');

/** Each is a secret wherever it stands. */
export const TOKENS = {
  GitHub: token('gh', 'p_', madeUp('a', 36)),
  'GitHub, fine-grained': token('github', '_pat_', madeUp('b', 22), '_', madeUp('c', 59)),
  GitLab: token('gl', 'pat-', madeUp('d', 20)),
  Slack: token('xo', 'xb-', '1234567890-1234567890123-', madeUp('e', 24)),
  'Slack webhook': token('https://hooks.', 'slack.com/services/', 'T0A1B2C3D/B0A1B2C3D4E/', madeUp('f', 24)),
  'Teams webhook': token(
    'https://bank.web',
    'hook.office.com/webhookb2/',
    uuid('g'),
    '/IncomingWebhook/',
    hex('h', 32),
  ),
  'Discord webhook': token('https://discord.com/api/web', 'hooks/123456789012345678/', madeUp('i', 68)),
  npm: token('np', 'm_', madeUp('j', 36)),
  Vault: token('hv', 's.', madeUp('k', 95)),
  'Docker Hub': token('dckr', '_pat_', madeUp('l', 27)),
  Grafana: token('gl', 'sa_', madeUp('m', 32), '_', hex('n', 8)),
  Databricks: token('da', 'pi', hex('o', 32)),
  Shopify: token('shp', 'at_', hex('p', 32)),
  SendGrid: token('S', 'G.', madeUp('q', 22), '.', madeUp('r', 43)),
  OpenAI: token('s', 'k-', madeUp('s', 20), 'T3Blb', 'kFJ', madeUp('t', 20)),
  'Hugging Face': token('h', 'f_', letters('u', 34)),
  Stripe: token('s', 'k_live_', madeUp('v', 24)),
  Tailscale: token('ts', 'key-auth-', madeUp('w', 12), '-', madeUp('x', 32)),
  Google: token('AI', 'za', madeUp('y', 35)),
  'GitLab runner': token('gl', 'rt-', madeUp('runner', 20)),
  'HCP Terraform': token(madeUp('hcp', 14), '.atlas', 'v1.', madeUp('hcp', 67)),
  DigitalOcean: token('do', 'p_v1_', hex('ocean', 64)),
  JWT: [jsonPart({ alg: 'HS256' }), jsonPart({ sub: 'deploy' }), madeUp('z', 43)].join('.'),
  'a hash from /etc/shadow': token('$6$', madeUp('salt', 16), '$', madeUp('hash', 86)),
};

/** Texts with a password at `§`. Each is tried with the weak one and the strong one. */
export const TEXTS = [
  'curl -H "PRIVATE-TOKEN:§" https://git.example.com',
  'chpasswd <<EOF\nOracle:§\nEOF',
  'Authorization: Bearer §',
  'curl -H "Authorization: Basic §" https://api.example.com',
  "curl -H 'X-Api-Key: §' https://api.example.com",
  'curl -u admin:§ https://api.example.com',
  'curl -sS "https://api.example.com/?a=1&b=2" --user "admin:§"',
  'mysql -uroot -p§ shop',
  'mysql -u root -p § shop',
  `mysqldump -h db -e "select 1; select 2" -p'§'`,
  'sh -c "mysql -h db \\\n  -p§"',
  '7z x -p§ backup.7z',
  'unrar x -p§ backup.rar',
  'sshpass -p § ssh -p 22 deploy@web01',
  'docker login -u ci -p § registry.example.com',
  'redis-cli -h cache -a § ping',
  'ldapsearch -D cn=admin -w § -b dc=example',
  'sqlcmd -S db -U sa -P §',
  'smbclient //files/share -U alice%§',
  'password: §',
  'db_password: "§"',
  'Use the admin account, password: §',
  "CREATE ROLE app LOGIN PASSWORD '§';",
  "CREATE USER 'app'@'%' IDENTIFIED BY '§'",
  "ALTER USER app IDENTIFIED WITH caching_sha2_password BY '§'",
  'CREATE USER app IDENTIFIED BY §;',
  "echo 'root:§' | chpasswd",
  'echo root:§|chpasswd',
  'chpasswd <<< "deploy:§"',
  '#cloud-config\nchpasswd:\n  list: |\n    root:§\n  expire: false\n',
  'echo § | passwd --stdin root',
  'echo "§" | docker login --password-stdin',
  'root:§@tcp(db:3306)/shop',
  'app:§@unix(/run/mysqld.sock)/shop',
  'jdbc:oracle:thin:scott/§@//db:1521/shop',
  'sqlplus -s scott/§@shop',
  'db.example.com:5432:shop:app:§',
  'Server=db;User Id=sa;Password=§;Encrypt=true',
  "$p = ConvertTo-SecureString '§' -AsPlainText -Force",
  'net user deploy § /add',
  'htpasswd -bc /etc/nginx/users alice §',
  'openssl pkcs12 -export -passout pass:§',
  'keytool -importcert -storepass §',
  'rabbitmqctl add_user app §',
  'echo "§" | realm join -U admin corp.example',
  'snmpwalk -v2c -c § switch01',
  "define('DB_PASSWORD', '§');",
  "$settings = ['password' => '§'];",
  'db.createUser({user:"app",pwd:"§"})',
  'amqps://app:§@mq.example.com/prod',
  '[{"name":"DB_PASSWORD","value":"§"}]',
];

/** The ways in which a text reaches a state. */
export const ENCODINGS: Record<string, (text: string) => string> = {
  'as it is': (text) => text,
  'in base64': base64,
  'in base64, inside a command': (text) => `echo ${base64(text)} | base64 -d | sh`,
  'in wrapped base64': (text) => base64(`${'# a comment\n'.repeat(9)}${text}\n`).replace(/.{76}/g, '$&\n'),
  'gzipped, in base64': (text) => base64(gzipSync(text)),
  'as PowerShell encodes it': (text) => `powershell -enc ${base64(Buffer.from(text, 'utf16le'))}`,
};

const KEY = madeUp('key', 40);
const HEX_KEY = hex('key', 32);
const BASE64_KEY = base64(Buffer.from(hex('key', 128), 'hex'));

/** A resource's type, its attributes, and the secret among them. */
export const RESOURCES: [string, Record<string, unknown>, string][] = [
  ['aws_api_gateway_api_key', { id: 'a1b2c3d4e5', name: 'partner', value: KEY }, KEY],
  ['google_apikeys_key', { key_string: KEY }, KEY],
  ['datadog_api_key', { key: HEX_KEY }, HEX_KEY],
  ['tailscale_tailnet_key', { key: WEAK }, WEAK],
  ['azurerm_cosmosdb_account', { primary_readonly_key: BASE64_KEY }, BASE64_KEY],
  ['azurerm_application_insights', { instrumentation_key: uuid('key') }, uuid('key')],
  ['azurerm_key_vault_secret', { value: WEAK }, WEAK],
  ['azuread_application_password', { value: WEAK }, WEAK],
  ['kubernetes_secret_v1', { data: { dsn: WEAK } }, WEAK],
  ['vault_kv_secret_v2', { data_json: JSON.stringify({ pin: WEAK }) }, WEAK],
  ['github_actions_secret', { plaintext_value: WEAK }, WEAK],
  ['ansible_vault', { yaml: `pin: ${WEAK}` }, WEAK],
  ['acme_credential', { id: KEY, content: KEY }, KEY],
  ['acme_service_key', { material: KEY }, KEY],
  ['acme_secrets', { 'map.%': '1', 'map.pin': WEAK }, WEAK],
  ['aws_lambda_function', { environment: [{ variables: { STRIPE_KEY: KEY } }] }, KEY],
  ['aws_lambda_function', { 'environment.0.variables.JWT_KEY': HEX_KEY }, HEX_KEY],
  ['aws_ecs_task_definition', { containers: JSON.stringify([{ env: [{ name: 'JWT_KEY', value: KEY }] }]) }, KEY],
  ['aws_lambda_function', { variables: { HASH_SALT: KEY } }, KEY],
  ['consul_acl_token', { secret_id: uuid('key') }, uuid('key')],
  ['pagerduty_service_integration', { integration_key: HEX_KEY }, HEX_KEY],
  ['local_file', { content: `PORT=80\nJWT_KEY=${KEY}\n` }, KEY],
  ['local_file', { content: `port 6379\nrequirepass ${STRONG}\n` }, STRONG],
  ['local_file', { content: `machine git.example.com login ci password ${STRONG}` }, STRONG],
  [
    'local_file',
    { content: JSON.stringify({ auths: { r: { auth: base64(`ci:${STRONG}`) } } }) },
    base64(`ci:${STRONG}`),
  ],
  ['helm_release', { values: [`app:\n  sessionKey: ${KEY}\n  jwtKey: ${KEY}\n`] }, KEY],
  ['sentry_project', { dsn: `https://${HEX_KEY}@o1.ingest.example.com/2` }, HEX_KEY],
  ['acme_probe', { header: `Bearer ${KEY}` }, KEY],
  ['acme_job', { command: ['mysql', '-u', 'root', `-p${WEAK}`] }, WEAK],
  ['acme_job', { command: ['curl', '-u', `admin:${WEAK}`, 'https://a.example.com'] }, WEAK],
  ['acme_gateway', { clients: { [TOKENS.GitHub]: 'ci' } }, TOKENS.GitHub],
  ['acme_download', { url: `https://b.example.com/f?X-Amz-Signature=${HEX_KEY}` }, HEX_KEY],
];
