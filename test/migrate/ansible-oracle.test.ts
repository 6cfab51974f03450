// The parsers against real ansible-inventory: the same groups, and the same variables of the same types.
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { fromJson, parseExactly, spelled } from '../../migrate/ansible/values.js';
import { readFiles } from '../../migrate/files/read.js';
import { ansible, ANSIBLES } from '../support/ansible.js';
import { tempFolder } from '../support/files.js';
import { describeWith } from '../support/programs.js';

const INI = String.raw`; loose hosts come first
loose01 note=first
late
[web]  # a comment
web[08:11].example.com:2222 role="front end" quoted="'007'" number=0x1F
web-[a:e:2]-[1:2]   # strides, and two ranges
"quoted-host" hash=a#b
zero[:2] path=C:\\dir escaped=a\ b empty= equals=a=b
[x:z]host truth=True lower=true float=1.10 padded=007 none=None
late:2200
10.0.[1:2].5
[2001:db8::1]:2022
2001:db8::2
mixed[y:B]
[card-api]
web09.example.com:9 role=api list="[1, 'a']" broken=[a,b] template="{{ other }}"
[결제]
web10.example.com
[site:children]
region # declared below, and so it comes second
card-api
[region:children]
web
[site:vars]
level = site
only_site="with spaces" # and a comment
bare=text # stays
count=5 # goes
pair=1,2
nested={'a': [1, (2,), ()], 'b': {'c': None},}
grouped=(5)
unclosed=[1, 2
whole=2.0
long=12345678901234567890
[region:vars]
level=region
[card-api:vars]
level=card
tie=card
[결제:vars]
tie=korean
[ungrouped:vars]
alone=yes
[all:vars]
level=all
escapes='tab\there\x41\u00e9\101\q'
joined="a" 'b'
raw=r'a\nb'
under=1_000
exponent=1e3
address=10.0.0.1
time=12:30
[aa]
ranked
[zz]
ranked
[aa:vars]
ansible_group_priority=5
winner=aa
[zz:vars]
winner=zz
`;

const YAML = String.raw`---
all:
  hosts:
    yaml-loose:
  children:
    parent:
      vars: &shared
        a: yes
        b: Off
        c: y
        octal: 0755
        not_octal: 089
        minutes: 1:30
        float: 1.10
        no_dot: 1e3
        exponent: 1.5e+3
        hex: -0x1f
        binary: 0b101
        quoted: "no"
        nothing: ~
        tagged: !!str 12
        marked: !unsafe '{{ as is }}'
        block: |
          two
          lines
      children:
        child:
          hosts:
            app[01:03]:8022:
              <<: [{ a: first, own: merged }, { a: second }]
              own: mine
            '1234':
            twice: { v: 1 }
            twice: { w: 2 }
          vars:
            b: deeper
            list: [1]
single:
  hosts: lonely
  vars: *shared
web:
  hosts:
    late: { note: from yaml }
  children: child
`;

const JSON_TEXT = '{"j": {"hosts": {"json": {"small": 1e-05, "text": "1e3", "raw": {"__ansible_unsafe": "{{ x }}"}}}}}';

const word = fc.constantFrom(...'0 1 07 10 _ . - + e x b o : , a True None yes off # \\n ( ) 5.'.split(' '));
const scalar = fc.array(word, { minLength: 1, maxLength: 3 }).map((words) => words.join(''));
const range = fc.oneof(
  fc.tuple(fc.nat(12), fc.nat(4), fc.nat(3), fc.boolean()).map(([from, more, step, padded]) => {
    const ends = [from, from + more].map((end) => String(end).padStart(padded ? 3 : 1, '0'));
    return `[${ends.join(':')}${step ? `:${step}` : ''}]`;
  }),
  fc.constantFrom('[a:c]', '[x:B:2]', '', '-x'),
);
const group = fc.record({
  hosts: fc.array(fc.tuple(range, range, fc.constantFrom('', '', ':22')), { maxLength: 2 }),
  children: fc.array(fc.integer({ min: 1, max: 6 }), { maxLength: 2 }),
  priority: fc.integer({ min: 1, max: 3 }),
  values: fc.array(scalar, { minLength: 8, maxLength: 8 }),
});

/** Groups are children of earlier ones only, and share hosts and the variable `winner`. */
function generated() {
  const groups = fc.sample(group, 60).map((each, at, all) => ({
    ...each,
    name: `g${at}`,
    hosts: [`own${at}`, ...each.hosts.map(([first, second, port]) => `h${first}n${second}${port}`)],
    children: each.children
      .filter((step) => at % 10 < 10 - step && at + step < all.length)
      .map((step) => `g${at + step}`),
  }));
  const ini = groups.flatMap(({ name, hosts, children, priority, values }) => [
    `[${name}]`,
    ...hosts,
    `[${name}:children]`,
    ...children,
    `[${name}:vars]`,
    `ansible_group_priority=${priority}`,
    `winner=${name}`,
    // A sign before a bracket or another sign, and an ellipsis, are Python that nobody writes here.
    ...values.flatMap((value, at) => (/[-+]\(|^[-+]{2}|^\.\.\./.test(value) ? [] : `${name}_${at}=${value}`)),
  ]);
  const plain = fc
    .sample(scalar, 600)
    .filter((value) => /^[\w.+(]|^-./.test(value) && !/:$|^---|^0[xb]_+$|\d:\d+\./.test(value));
  const yaml = ['scalars:', '  hosts:', '    typed:', ...plain.map((value, at) => `      v${at}: ${value}`)];
  return { 'generated.ini': ini.join('\n'), 'generated.yml': yaml.join('\n') };
}

function mapValues<Item>(entries: Iterable<[string, Item]>, change: (item: Item) => unknown) {
  return Object.fromEntries([...entries].map(([name, item]) => [name, change(item)]));
}

describeWith([...ANSIBLES], 'as ansible-inventory reads them', () => {
  const cases = ANSIBLES.flatMap((name) => [
    {
      name,
      title: 'written',
      files: { 'hosts.ini': INI, 'hosts.yml': YAML, 'hosts.json': JSON_TEXT } as Record<string, string>,
    },
    { name, title: 'generated', files: generated() },
  ]);

  test.each(cases)('$title inventories, with $name', async ({ name, files }) => {
    const folder = tempFolder(files);
    const paths = Object.keys(files).map((file) => join(folder, file));
    const args = ['--list', ...paths.flatMap((path) => ['-i', path])];
    const listed = await ansible(name).command('ansible-inventory', args, {
      ANSIBLE_INVENTORY_ANY_UNPARSED_IS_FAILED: '1',
    });
    expect(listed.code, listed.stderr).toBe(0);
    const { _meta, ...groups } = parseExactly(listed.stdout) as any;

    const { estate } = readFiles(paths);
    for (const { name: each, hosts, children } of estate.groups.values()) {
      // The listing leaves out the hosts that `all` names itself.
      expect({ hosts: each === 'all' ? [] : hosts, children }, each).toEqual({
        hosts: [],
        children: [],
        ...groups[each],
      });
    }
    expect([...estate.groups.keys()]).toEqual(expect.arrayContaining(Object.keys(groups)));
    for (const host of estate.hosts.values()) {
      const expected = mapValues(Object.entries(_meta.hostvars[host.name] ?? {}), (value) => spelled(fromJson(value)));
      expect(mapValues(host.variables, spelled), host.name).toEqual(expected);
    }
  });
});
