import fc from 'fast-check';
import { expect, it } from 'vitest';
import { progressText } from '../../inspect/reports/automation.js';
import { asMarkdown, asText } from '../../inspect/reports/report.js';

const hostile = fc.string({ unit: fc.constantFrom('`', '```', '\n', '\r', '\u001b[2J', '\u202e', '<b>', '@all', ' ') });
const report = (lines: string[], sections = 1) => ({
  summary: 'Fine.',
  sections: Array.from({ length: sections }, () => ({ title: 'T', lines })),
});

it("keeps users' text on its own line, and inside its fence", () => {
  fc.assert(
    fc.property(fc.array(hostile, { minLength: 1 }), (lines) => {
      const markdown = asMarkdown(report(lines));
      expect(markdown.match(/```/g)).toHaveLength(2);
      expect(markdown).toMatch(/^### Kabang: Fine\.\n\n\*\*T\*\*\n\n```diff\n[ -~\n]*\n```\n$/);
      expect(asText(report(lines))).toMatch(new RegExp(`^T\n(?:  [ -~]*\n){${lines.length}}\nFine\\.\n$`));
    }),
  );
});

it('fits a pull request comment, and says what it left out', () => {
  const markdown = asMarkdown(
    report(
      Array.from({ length: 1000 }, () => 'x'.repeat(2000)),
      10,
    ),
  );
  expect(markdown.length).toBeLessThan(65_536);
  expect(markdown).toContain('and 991 more lines');
});

it('says why the last try failed while a host waits for the next, in one line', () => {
  const line = (standing: object) =>
    progressText({ hostname: 'web01', automation: 'base', standing: { reason: 'it is new', ...standing } } as any);
  const error = '\u001b[31mConnection refused\u001b[0m\nand more';
  expect(line({ status: 'unreachable', waiting: 'the next try is at noon', error })).toBe(
    'web01  base: unreachable: it is new; the next try is at noon; last error: Connection refused',
  );
  expect(line({ status: 'due', waiting: 'the automation is paused', error: null })).toBe(
    'web01  base: due: it is new; the automation is paused',
  );
  expect(line({ status: 'running', waiting: null, error })).toBe('web01  base: running: it is new');
});
