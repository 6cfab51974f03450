// What the TypeScript assumes about Python, checked against Python.
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { parse } from 'yaml';
import { parseStructure } from '../../awx-inventory/source-vars.js';
import { NOT_WORD } from '../../fleet/word-characters.js';
import { ansible, ANSIBLES } from '../support/ansible.js';
import { ROOT } from '../support/files.js';
import { describeWith } from '../support/programs.js';

function evaluate(name: (typeof ANSIBLES)[number], expression: string, given: unknown = null) {
  const code = `import jinja2, json, re, sys\ngiven = json.load(sys.stdin.buffer)\nprint(json.dumps(${expression}))`;
  const options = { input: JSON.stringify(given), encoding: 'utf8', maxBuffer: 2 ** 26 } as const;
  return JSON.parse(execFileSync(ansible(name).python, ['-c', code], options));
}

describeWith([...ANSIBLES], 'Python', () => {
  it('takes for word characters those of a group name: 3.9 exactly, the newest at least', () => {
    const points = Array.from({ length: 0x110000 }, (_, point) => (point >> 11 === 0x1b ? 32 : point));
    const ours = points
      .map((point) => String.fromCodePoint(point))
      .join('')
      .replace(NOT_WORD, '');
    const theirs = `re.sub(r"\\W", "", "".join(map(chr, range(0x110000))))`;
    expect(evaluate('ansible-playbook-2.15', `given == ${theirs}`, ours)).toBe(true);
    expect(evaluate('ansible-playbook', 're.findall(r"\\W", given)', ours)).toEqual([]);
  });

  it("renders the credential type's injectors, with and without its optional fields", () => {
    const { inputs, injectors } = parse(readFileSync(join(ROOT, 'awx-inventory/project/credential-type.yml'), 'utf8'));
    function injected(ids: string[]) {
      const values = { ...Object.fromEntries(ids.map((id) => [id, `the ${id}`])), tower: { filename: '/file' } };
      const render = '{name: jinja2.Template(text).render(given[1]) for name, text in given[0].items()}';
      return evaluate('ansible-playbook-2.15', render, [{ ...injectors.env, ...injectors.file }, values]);
    }
    expect(injected(inputs.fields.map(({ id }: { id: string }) => id))).toEqual({
      TERRABOARD_URL: 'the url',
      TERRABOARD_TOKEN: 'the token',
      TERRABOARD_CA_FILE: '/file',
      template: 'the ca_certificate',
    });
    expect(injected(inputs.required)).toMatchObject({ TERRABOARD_TOKEN: '', TERRABOARD_CA_FILE: '' });
  });

  it('writes source variables as they are read back', () => {
    const text = fc.oneof(
      fc.string({ unit: 'binary' }),
      fc.string({ unit: fc.constantFrom(...`'"\\\n,:[]{}xU1`.split('')) }),
    );
    const values = fc.sample(fc.oneof(fc.array(text), fc.dictionary(text, fc.oneof(text, fc.array(text)))), 500);
    expect(evaluate('ansible-playbook-2.15', '[str(value) for value in given]', values).map(parseStructure)).toEqual(
      values,
    );
  });
});

it.each(['[a, b]', "['a'", '[None]', "['\\U00ffffff']", "{'a'}", "['a' 'b']"])(
  'refuses the source variable %s',
  (text) => {
    expect(parseStructure(text)).toBeUndefined();
  },
);
