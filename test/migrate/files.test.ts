import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { stringify } from 'yaml';
import { StaticInventory } from '../../migrate/ansible/inventory.js';
import { expandPattern } from '../../migrate/ansible/patterns.js';
import { iniValue } from '../../migrate/ansible/python.js';
import { toHcl } from '../../migrate/import/hcl.js';
import { importFiles } from '../../migrate/import/import.js';
import { readFiles, readText } from '../../migrate/files/read.js';
import { UsageError } from '../../core/model/errors.js';
import { tempFolder } from '../support/files.js';
import { filesOf, IMPORT_FIXTURES } from '../support/imports.js';

const SAMPLES = ['hosts.ini', 'inventory.yml', 'payments.yml', 'exporters.json'];
const sample = (name: string) => readFileSync(join(IMPORT_FIXTURES, name), 'utf8');
const hclOf = (content: string | Uint8Array) => toHcl(importFiles(filesOf({ saved: content }), { project: 'p' }));

describe('files as people save them', () => {
  const forms: Record<string, (text: string) => string | Uint8Array> = {
    'a byte order mark': (text) => `\uFEFF${text}`,
    CRLF: (text) => text.replaceAll('\n', '\r\n'),
    'CRLF converted twice': (text) => text.replaceAll('\n', '\r\r\n'),
    CR: (text) => text.replaceAll('\n', '\r'),
    'UTF-16LE': (text) => Buffer.from(`\uFEFF${text}`, 'utf16le'),
    'UTF-16BE': (text) => Buffer.from(`\uFEFF${text}`, 'utf16le').swap16(),
    'comments and blank lines': (text) => `\n# 메모: old\n\n${text.replaceAll('\n', '  \n\n')}# end`,
    'bare ports': (text) => text.replace(/: "(\d+)"/g, ': $1'),
  };

  test.each(Object.entries(forms))('%s', (_form, save) => {
    for (const name of SAMPLES) expect(hclOf(save(sample(name))), name).toBe(hclOf(sample(name)));
  });

  test('blank documents, and JSON indented with tabs', () => {
    for (const name of SAMPLES.slice(1)) expect(hclOf(`---\n---\n${sample(name)}---\n`)).toBe(hclOf(sample(name)));
    const json = sample('exporters.json');
    expect(hclOf(JSON.stringify(JSON.parse(json), null, '\t'))).toBe(hclOf(json));
  });

  test('a label keeps its spelling, as in Prometheus', () => {
    const { targets } = filesOf({ f: '- targets: [a]\n  labels: {v: 1.10, b: yes, o: 007, none: ~, __proto__: x}' });
    expect([...targets[0]!.labels]).toEqual([
      ['v', '1.10'],
      ['b', 'yes'],
      ['o', '007'],
      ['__proto__', 'x'],
    ]);
  });
});

test.each([
  ['[web]\nweb[01:100]', /f:2: a padded range/],
  ['[web]\nweb[9:1]', /f:2: this range ends before/],
  ['[web]\nweb[1:3:0]', /f:2: a range's step/],
  ['[web]\nweb[1-3]', /f:2: a range is/],
  ['[web]\nweb[1:3', /f:2: a "\[" is not closed/],
  ['[web]\nweb[0:999999999999]', /f:2: .*more than 100000 hosts/],
  ['[web]\nw[0:999]-[0:999]', /f:2: .*more than 100000 hosts/],
  [Array.from({ length: 12 }, (_, at) => `w${at}-[1:100000]\n`).join(''), /f:3: .*more than 200000 hosts/],
  ['// copied\n[{"targets": ["a"]}]', /f:1: JSON has no comments/],
  ['[\n  // web\n  {"targets": ["a"]}]', /f:2: JSON has no comments/],
  [`a x="${'y'.repeat(200_000)}"`, /f:1: this line is longer/],
  [`a: ${'['.repeat(100_000)}`, /f: brackets are nested/],
  ['[web servers]\na', /f:1: .*no spaces/],
  ['[web:host]\na', /f:1: a section is/],
  ['[web]\na ansible_password="hunter2', /f:2: a quote is not closed/],
  ['[web]\na ansible_password=my hunter2', /f:2: expected name=value/],
  ['[web]\nansible_password=hunter2', /f:2: .*\[web:vars\]/],
  ['[web]\na\u00a0ansible_host=b', /f:2: .*invisible/],
  ['[web]\na\n[web:vars]\nhunter2', /f:4: expected name=value/],
  ['[web]\na\n[wbe:vars]\nx=1', /f:3: there is no group wbe/],
  ['[a:children]\nmissing', /f:2: there is no group missing/],
  ['[a:children]\nb\n[b:children]\na', /f:\d: group \w is among its own children/],
  [Array.from({ length: 200 }, (_, at) => `[g${at}:children]\ng${at + 1}\n`).join('') + '[g200]', /more than 100 deep/],
  ['web:\n  hosts:\n    - a', /f:3: .*without dashes/],
  ['web:\n  hosts:\n    a\n    b', /f:3: .*needs a colon/],
  ['web:\n  host:\n    a:', /f:2: expected hosts, children or vars/],
  ['web:\n  hosts:\n    1234:', /f:3: .*quote it/],
  ['web: &w\n  children:\n    sub: *w', /f:3: this alias/],
  ['web:\n\thosts:', /f:2: .*tabs/],
  ['web:\n  vars:\n    password: "hunter2\n', /f:\d: a closing quote/],
  ['plugin: amazon.aws.aws_ec2', /f:1: .*inventory plugin/],
  ['#!/usr/bin/env python\nprint(1)', /f:1: this is a script/],
  ['$ANSIBLE_VAULT;1.1;AES256\n6162', /f:1: it is encrypted/],
  ['targets: [a]', /f:1: file SD is a list/],
  ['- targets: a', /f:1: "targets" must be a list/],
  ['- targets: [a]\n  job: x', /f:2: .*indent it/],
  ['- targets: [a]\n- labels: {a: b}', /f:2: this group has no "targets"/],
  ['- targets: [a]\n  targets: [b]', /f:2: this key is given twice/],
  ['- targets:\n  - [::1]', /f:2: a target must be text/],
  ['- targets: [a]\n---\n- targets: [b]', /f:3: a second document/],
  ['[{"targets": ["a"]', /f:1: /],
])('refuses bad input %# with the line and the cause, and without its values', (text, message) => {
  expect(() => filesOf({ f: text })).toThrow(new RegExp(`^(?![^]*hunter2)[^]*(?:${message.source})`));
});

test('refuses an encoding that it would have to guess', () => {
  expect(() => filesOf({ f: Buffer.from('[web]\na city=Z\xfcrich', 'latin1') })).toThrow(/neither UTF-8 nor UTF-16/);
});

test('counts entries over the whole inventory', () => {
  const inventory = new StaticInventory();
  inventory.hostEntries = 999_995;
  expect(() => readText('a[1:5]\nb', 'f', inventory)).toThrow(/f:2: .*more than 1000000 entries/);
});

describe('group_vars and host_vars', () => {
  function seen(files: Record<string, string | Uint8Array>) {
    const folder = tempFolder({ hosts: '[web]\nw', ...files });
    const { estate } = readFiles([join(folder, 'group_vars'), join(folder, 'hosts')]);
    return Object.fromEntries([...estate.hosts.get('w')!.variables].map(([name, value]) => [name, value.text]));
  }

  test('are found as Ansible finds them', () => {
    const files = {
      'group_vars/web/a.yml': 'order: a',
      'group_vars/web/b/c': 'order: c',
      'group_vars/web/notes.txt': 'text: 1',
      'group_vars/web/d.yml~': 'backup: 1',
      'group_vars/web/.hidden.yml': 'hidden: 1',
      'group_vars/web.yml': 'behind_the_folder: 1',
      'group_vars/all.yaml': '# nothing yet',
      'group_vars/README.md': '- not: [variables',
      'host_vars/w.json': Buffer.from('\uFEFF{"own": 1e3}\r\n', 'utf16le'),
    };
    expect(seen(files)).toEqual({ order: 'c', own: '1000.0' });
  });

  const laughs = Array.from({ length: 30 }, (_, at) => `a${at + 1}: &a${at + 1} [*a${at}, *a${at}]`);
  test.each([
    ['- a: hunter2', /web.yml:1: expected variables/],
    ['a=hunter2', /web.yml:1: expected variables/],
    ['a: {{ hunter2 }}', /web.yml:1: .*put it in quotes/],
    [['a0: &a0 x', ...laughs].join('\n'), /web.yml:\d+: with its aliases/],
  ])('refuses bad variables %#', (text, message) => {
    expect(() => seen({ 'group_vars/web.yml': text })).toThrow(message);
    expect(() => seen({ 'group_vars/web.yml': text })).not.toThrow('hunter2');
  });
});

describe('properties', () => {
  test('a damaged file is read, or refused with its name', () => {
    const piece = fc.constantFrom(...'[ ] : - " \' \\ # = { } * & ! , << \n \t 9 ---'.split(' '), ' ', '');
    const edits = fc.array(fc.tuple(fc.nat(), fc.nat(4), piece), { minLength: 1, maxLength: 4 });
    fc.assert(
      fc.property(fc.constantFrom(...SAMPLES.map(sample)), edits, (clean, changes) => {
        let text = clean;
        for (const [at, cut, put] of changes)
          text = text.slice(0, at % text.length) + put + text.slice((at % text.length) + cut);
        try {
          importFiles(filesOf({ damaged: text }), { project: 'p' });
        } catch (error) {
          expect(error).toBeInstanceOf(UsageError);
          expect((error as Error).message).toMatch(/damaged/);
        }
      }),
      { numRuns: 500 },
    );
  });

  test('file SD reads back what was written, as YAML or JSON', () => {
    const text = fc.string({ unit: 'grapheme', minLength: 1 });
    const group = fc.record({
      targets: fc.array(fc.domain(), { minLength: 1, maxLength: 3 }),
      labels: fc.dictionary(fc.stringMatching(/^[a-z_]\w{0,6}$/), text, { maxKeys: 3 }),
    });
    fc.assert(
      fc.property(fc.array(group, { minLength: 1, maxLength: 3 }), fc.boolean(), (groups, asJson) => {
        const { targets } = filesOf({ f: asJson ? JSON.stringify(groups) : stringify(groups) });
        expect(targets.map(({ target, labels }) => [target, [...labels]])).toEqual(
          groups.flatMap((each) => each.targets.map((target) => [target, Object.entries(each.labels)])),
        );
      }),
    );
  });

  test('a range gives each of its steps once', () => {
    fc.assert(
      fc.property(fc.nat(900), fc.nat(99), fc.integer({ min: 1, max: 9 }), (from, more, step) => {
        const pad = (value: number) => String(value).padStart(4, '0');
        const expected = [];
        for (let value = from; value <= from + more; value += step) expected.push(`w${pad(value)}.x`);
        expect(expandPattern(`w[${pad(from)}:${pad(from + more)}:${step}].x:22`, 'f')).toEqual({
          names: expected,
          port: '22',
        });
      }),
    );
  });

  test('a quoted INI value is that text', () => {
    fc.assert(
      fc.property(fc.string({ unit: 'grapheme' }), (text) => {
        expect(iniValue(JSON.stringify(text))).toEqual({ kind: 'text', text });
      }),
    );
  });
});
