import { expect, it } from 'vitest';
import { keptText, masking, Output } from '../../automation/output.js';

const asItIs = (text: string) => text;

it('keeps the start and the end of a long output', () => {
  const lines = Array.from({ length: 200_000 }, (_, at) => `line ${at}`);
  const text = keptText(lines.join('\n'), asItIs);
  expect(text.length).toBeLessThan(257 * 1024);
  expect(text).toMatch(/^line 0\n.*\nline \d+\n\[… output left out …\]\nline \d+\n.*line 199999$/s);
});

it('never shows half a secret, however the output arrives or is cut', () => {
  const output = new Output(masking(['open "sesame"'], asItIs));
  output.add('a\nsay open "se');
  expect(output.text(false)).toBe('a\n');
  output.add(`same"\n"open \\"sesame\\""\n${'x'.repeat(16_380)}open "sesame"`);
  expect(output.text(true)).toBe('a\nsay (sensitive)\n"(sensitive)"\n[… output left out …]\n');
});

it.each([
  ['-----END RSA PRIVATE KEY-----\n', 'whole'],
  ['', 'without its end'],
])('removes a private key over several lines: %s%s', (end) => {
  const text = `before\n-----BEGIN RSA PRIVATE KEY-----\nMIIabc+/\n    "def==",\n${end}TASK [next] ***`;
  expect(keptText(text, asItIs)).toBe('before\n(sensitive)\nTASK [next] ***');
});
