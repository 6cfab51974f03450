import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { inventorySource, scrapeJob } from '../../../web/ui/pages/connect/snippets.js';
import { labelPair, parseLabelPair } from '../../../core/model/pages.js';

const awkward = fc.constantFrom(...'"\'\\=&#:%+ \n\t\u007f\u0085\u2028\ufeff{}[],'.split(''));
const text = fc.string({ unit: fc.oneof(awkward, fc.string({ unit: 'binary', minLength: 1, maxLength: 1 })) });
const server = 'http://127.0.0.1:8080/kabang';

test('any filter comes back out of either snippet as it went in', () => {
  fc.assert(
    fc.property(text, fc.array(text, { minLength: 1 }), (key, values) => {
      const filters = { project: values, [`labels.${key}`]: values };
      const source = inventorySource({ server, needsToken: true, filters });
      expect(source).not.toMatch(/[\u007f-\u009f\u2028\ufeff]/);
      expect(parse(source).filters).toEqual(filters);

      const [job] = parse(scrapeJob({ server, needsToken: false, filters, view: 'endpoints' })).scrape_configs;
      const { pathname, searchParams } = new URL(job.http_sd_configs[0].url);
      expect(pathname).toBe('/kabang/http-sd/endpoints');
      expect([searchParams.getAll('project'), searchParams.getAll(`labels.${key}`)]).toEqual([values, values]);
    }),
  );
});

test('a label is read back from its pair', () => {
  expect(labelPair('tier', 'a=b')).toBe('tier=a=b');
  fc.assert(
    fc.property(text, text, (key, value) => {
      expect(parseLabelPair(labelPair(key, value))).toEqual([key, value]);
    }),
  );
});
