// Inventories with nesting, and with variables of every kind at every level.
import fc from 'fast-check';

/** Both are encrypted with the password "example". The file sets `sealed`. */
const VAULT_VALUE = `$ANSIBLE_VAULT;1.1;AES256
65366531616665656433336335343663363866333434303766646536626564636663663538656337
3666323331653336363330623438323139333930393563390a613036393033666534663438333938
39333464306261333261663538343161663366326361313134356661303866383261303466623362
3734653739373363350a613833323265336436306232316530306132363462613065316337376666
3835
`;
export const VAULT_FILE = `$ANSIBLE_VAULT;1.1;AES256
35373632623864643165363466643966323061626330653033316534636334666434303134616330
6434383433333232386632313935386631383033336263380a363262613634626339356133653865
62366666613931373537313432313637653965376664363961346339613137373538643734363634
3434356439626165390a376230646461386631323961393639643231353136653166343664626466
34363062316665653235313566636632326465613466313432376432373335653831
`;

/** Each as YAML and as INI. */
const PLAIN = [
  ['8192', '8192'],
  ['"8192"', "'8192'"],
  ['no', 'False'],
  ['"no"', 'no'],
  ['0.25', '0.25'],
  ['~', 'None'],
  ['""', "''"],
  ['" 결제 ${x} %{y}\\n"', "' 결제 ${x} %{y}\\n'"],
  ['[2, a, [true], {}]', "[2, 'a', [True], {}]"],
  ['{a: 1, b: {c: []}}', "{'a': 1, 'b': {'c': []}}"],
  ['!unsafe "{{ raw }}"', 'raw'],
];
const NOT_FOR_A_STATE = [
  ['"{{ inventory_hostname }}-x"', '{{ inventory_hostname }}-x'],
  ['[a, "{{ 1 + 1 }}x", !unsafe "{{ b }}"]', "['a', '{{ 1 + 1 }}x']"],
  ['2.0', '2.0'],
  ['1.0e+21', '1e21'],
  ['12345678901234567890', '12345678901234567890'],
  ['2024-02-29', '2024-02-29'],
  ['{z: 1, a: "yes"}', "{'z': 1, 'a': 'yes'}"],
  ['{80: http}', "{80: 'http'}"],
  ['"e\\u0301"', "'e\\u0301'"],
  ['"pg://app:hunter2@db/x"', 'pg://app:hunter2@db/x'],
  [`!vault ${JSON.stringify(VAULT_VALUE)}`, 'open'],
];

const same = (...texts: string[]) => fc.constantFrom(...texts.map((text) => [text, text]));
const value = fc.oneof({ weight: 3, arbitrary: fc.constantFrom(...PLAIN) }, fc.constantFrom(...NOT_FOR_A_STATE));
const VARIABLES = {
  heap: fc.constantFrom(...PLAIN),
  mode: value,
  pool: value,
  db_password: same('hunter2', 'hunter2-too'),
  ansible_user: same('deploy', 'root'),
  ansible_port: same('22', '2222'),
  ansible_connection: same('ssh', 'local'),
  ansible_ssh_common_args: same('-J bastion', '-4'),
  kabang_project: same('mine'),
};
const variables = fc
  .subarray(Object.entries(VARIABLES), { maxLength: 4 })
  .chain((chosen) => fc.record(Object.fromEntries(chosen)));
const sometimes = <Item>(arbitrary: fc.Arbitrary<Item>) => fc.option(arbitrary, { freq: 2 });

const GROUPS = ['web', 'db', 'pay-api', 'eu', 'Prod', '결제', 'a_1'];
const HOSTS = 6;

const hostList = fc.shuffledSubarray([...Array(HOSTS).keys()], { maxLength: 3 });
const owner = { inline: variables, file: sometimes(variables), isFolder: fc.boolean() };
const estate = fc.record({
  isIni: fc.boolean(),
  isSealed: fc.boolean(),
  names: fc.shuffledSubarray(GROUPS, { minLength: 2 }),
  sections: fc.shuffledSubarray([...GROUPS.keys()], { minLength: GROUPS.length }),
  groups: fc.array(
    fc.record({
      ...owner,
      hosts: hostList,
      children: fc.shuffledSubarray([1, 2, 3], { maxLength: 2 }),
      priority: sometimes(fc.integer({ min: -2, max: 3 })),
    }),
    { minLength: GROUPS.length, maxLength: GROUPS.length },
  ),
  all: fc.record({ ...owner, hosts: hostList }),
  ungrouped: fc.record({ ...owner, hosts: fc.shuffledSubarray([...Array(HOSTS).keys()], { minLength: 1 }) }),
  hosts: fc.array(fc.record({ ...owner, address: fc.constantFrom('', 'ip', 'name', 'template') }), {
    minLength: HOSTS,
    maxLength: HOSTS,
  }),
});

type Given = Record<string, string[]>;
const flow = (given: Given) =>
  `{${Object.entries(given)
    .map(([name, [yaml]]) => `${name}: ${yaml}`)
    .join(', ')}}`;

function filesOf(drawn: any, at: number) {
  const hosts = drawn.hosts.map((host: any, index: number) => {
    const name = `c${at}-h${index}`;
    const address = { ip: `10.${at}.0.${index + 1}`, name: `${name}.test`, template: '{{ inventory_hostname }}.lan' }[
      host.address as string
    ];
    return { ...host, name, inline: { ...host.inline, ...(address && { ansible_host: [`"${address}"`, address] }) } };
  });
  // A group's children come later in `names`, so there is no cycle, but their sections come in any order.
  const named = drawn.sections
    .filter((index: number) => index < drawn.names.length)
    .map((index: number) => {
      const { priority, inline, children, ...group } = drawn.groups[index];
      const ranked = priority === null ? {} : { ansible_group_priority: [`${priority}`, `${priority}`] };
      const own = children.flatMap((step: number) => drawn.names[index + step] ?? []);
      return { ...group, name: drawn.names[index], inline: { ...inline, ...ranked }, children: own };
    });
  const groups = [...['ungrouped', 'all'].map((name) => ({ ...drawn[name], name, children: [] })), ...named];

  const hostLine = ({ name, inline }: any) =>
    [
      name,
      ...Object.entries(inline as Given).map(([key, [, ini]]) => `${key}="${ini!.replaceAll('\\', '\\\\')}"`),
    ].join(' ');
  const ini = groups.flatMap(({ name, hosts: own, children, inline }) => [
    `[${name}]`,
    ...own.map((index: number) => hostLine(hosts[index])),
    `[${name}:children]`,
    ...children,
    `[${name}:vars]`,
    ...Object.entries(inline as Given).map(([key, [, text]]) => `${key}=${text}`),
  ]);
  const yaml = groups.flatMap(({ name, hosts: own, children, inline }) => [
    `${name}:`,
    `  hosts: {${own.map((index: number) => `${hosts[index].name}: ${flow(hosts[index].inline)}`).join(', ')}}`,
    `  children: {${children.map((child: string) => `${child}: {}`).join(', ')}}`,
    `  vars: ${flow(inline)}`,
  ]);

  const inventory = drawn.isIni ? 'hosts.ini' : 'hosts.yml';
  const files: Record<string, string> = { [inventory]: (drawn.isIni ? ini : yaml).join('\n') };
  for (const [scope, owners] of Object.entries({ group_vars: groups, host_vars: hosts })) {
    for (const { name, file, isFolder } of owners) {
      if (file) files[`${scope}/${name}${isFolder ? '/main' : ''}.yml`] = `---\n${flow(file)}\n`;
      if (file && isFolder && drawn.isSealed) files[`${scope}/${name}/vault`] = VAULT_FILE;
    }
  }
  return { inventory, files };
}

/** They share the names of groups, but no host. */
export function generatedInventories(count: number) {
  return fc.sample(estate, count).map(filesOf);
}
