// Random text around tokens, judged by the programs that have to read it.
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { LIBRARIES, synthesise } from '../../support/constructs.js';
import { describeWith } from '../../support/programs.js';
import { NAMES } from '../../support/states.js';
import { terraformWorkspace } from '../../support/terraform.js';

const AWKWARD = ['"', '\\', '$', '%', '{', '}', '${', '%{', '~', '\n', '\r', '\0', '\b', '\u2028', '#', '한', '😀'];
const NEAR_TOKENS = ['-', '.', '+', '1', 'e', '-1.5e+298', 'TfToken[', ']}', 'u0024', 'n', ' '];
const STRING = Symbol('string token');
const NUMBER = Symbol('number token');
const STRING_VALUE = '"\\${a}\n';

const piece = fc.constantFrom<string | symbol>(...AWKWARD, ...NEAR_TOKENS, STRING, STRING, NUMBER, NUMBER);
const SAMPLES = fc.sample(fc.array(piece, { minLength: 1, maxLength: 8 }), 1500);

function fill(pieces: (string | symbol)[], text: string, number: number) {
  return pieces.map((each) => (each === STRING ? text : each === NUMBER ? String(number) : String(each))).join('');
}

describeWith(['terraform', 'tofu'], 'any text survives', () => {
  test.each([
    ['cdktf', 'json', 'terraform'],
    ['cdktn', 'hcl', 'tofu'],
  ] as const)('%s, %s and %s', async (name, format, cli) => {
    const library = LIBRARIES[name];
    const stacks = synthesise(library, format, (app, folder) => {
      const stack = new library.TerraformStack(app, 'main');
      new library.LocalBackend(stack, { path: join(folder, 'main/terraform.tfstate') });
      const text = library.Token.asString(library.ref('var.text'));
      const number = library.Token.asNumber(library.ref('var.number'));
      const texts = SAMPLES.map((pieces) => fill(pieces, text, number));
      const declare = (id: string, fields: object) =>
        new library.Application(stack, id, { ...NAMES, carrier: 'terraform_data', ...fields });
      declare('all', { labels: Object.fromEntries(texts.map((each, index) => [`${index}:${each}`, each])) });
      texts.slice(0, 40).forEach((description, index) => declare(`one${index}`, { description }));
    });
    const variables = 'variable "text" { type = string }\nvariable "number" { default = 7 }\n';
    const workspace = await terraformWorkspace(cli, { 'variables.tf': variables }, { folder: join(stacks, 'main') });
    await workspace.apply(`-var=text=${STRING_VALUE}`);

    const inputs = new Map<string, any>(
      workspace.state().resources.map((each: any) => [each.name, each.instances[0].attributes.input.value]),
    );
    SAMPLES.forEach((pieces, index) => {
      const expected = fill(pieces, STRING_VALUE, 7);
      // A token that stands alone keeps its type.
      expect(String(inputs.get('all').labels[`${index}:${expected}`])).toBe(expected);
      if (index < 40) expect(String(inputs.get(`one${index}`).description)).toBe(expected);
    });
  });
});
