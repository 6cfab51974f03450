import fc from 'fast-check';
import { expect, it } from 'vitest';
import { pathFilter } from '../../../terraboard-api/sources/paths.js';
import { backendOf, sourceSettings } from '../../../terraboard-api/sources/registry.js';

const LOCAL = { type: 'local', path: 'states' };
const S3 = { type: 's3', bucket: 'states' };

function filterOf(settings: object) {
  const parsed = sourceSettings.parse({ name: 'test', ...settings });
  return pathFilter(parsed, backendOf(parsed).paths?.(parsed));
}

it.each([
  [LOCAL, { include: '*.json' }, ['a.json', 'x/y/a.json'], ['a.tfstate', '.git/a.json', 'node_modules/a.json']],
  [
    LOCAL,
    { include: 'prod/**' },
    ['prod/a', 'prod/x/a'],
    ['x/prod/a', 'prod/.terraform/a', 'prod/errored.tfstate', 'prod/a.backup'],
  ],
  [LOCAL, { include: 'prod/' }, ['prod/a', 'x/prod/a'], ['prod', 'production/a']],
  [LOCAL, { include: './*.tfstate' }, ['a.tfstate'], ['x/a.tfstate']],
  [LOCAL, { include: '.states/*.tfstate' }, ['.states/a.tfstate'], ['.other/a.tfstate']],
  [
    LOCAL,
    { include: '**/.terragrunt-cache/**/*.tfstate' },
    ['a/.terragrunt-cache/x/a.tfstate'],
    ['a/.terragrunt-cache/.terraform/a.tfstate'],
  ],
  [LOCAL, { include: ['errored.tfstate', '*.backup'] }, ['x/errored.tfstate'], ['a.tfstate.backup']],
  [LOCAL, { include: '{prod,dr}/*.tfstate' }, ['prod/a.tfstate', 'dr/a.tfstate'], ['dev/a.tfstate']],
  [LOCAL, { exclude: 'old' }, ['older/a.tfstate'], ['old/a.tfstate', 'x/old/y/a.tfstate']],
  [LOCAL, { exclude: 'old/**' }, ['x/old/a.tfstate'], ['old/a.tfstate', 'old/x/a.tfstate']],
  [LOCAL, { exclude: '**/test-*.tfstate' }, ['a.tfstate'], ['test-a.tfstate', 'x/test-a.tfstate']],
  [LOCAL, { exclude: '**' }, [], ['a.tfstate', 'x/a.tfstate']],
  [S3, {}, ['state', '.hidden/a', 'a//../b', 'line\nbreak', '/rooted'], ['a.tfstate.backup']],
  [
    S3,
    { include: '*.tfstate' },
    ['env:/dev/a.tfstate', '.x/errored.tfstate', 'a\nb/c.tfstate', 'a//b.tfstate', '/a.tfstate', './a/../b.tfstate'],
    ['a.zip'],
  ],
  [S3, { exclude: ['old/', 'dev/**'] }, ['old', 'x/old', 'dev'], ['old/a', 'x/old/a', 'dev/a/b', 'dev/a\nb']],
  [S3, { exclude: 'env:/dev/' }, ['env:/prod/a'], ['env:/dev/a']],
  [{ type: 'gcs', bucket: 'states' }, {}, ['web/default.tfstate'], ['web/readme']],
  [{ type: 'pg', url: 'postgres://db' }, { exclude: 'dev' }, ['web/prod', 'web/a.backup'], ['web/dev', 'dev/default']],
])('%j with %j accepts %j, and not %j', (type, globs, accepted, refused) => {
  expect([...accepted, ...refused].filter(filterOf({ ...type, ...globs }).accepts)).toEqual(accepted);
});

it('enters every folder that holds a path it accepts', () => {
  const name = fc.constantFrom('a', 'b', '.c', 'node_modules', 'a.tfstate', '(d)');
  const part = fc.oneof(name, fc.constantFrom('*', '**', '{a,b}', 'a*', '.*', '[ab]', '\\(d\\)', '*.tfstate'));
  const glob = fc.tuple(
    fc.constantFrom('', '/', './'),
    fc.array(part, { minLength: 1, maxLength: 3 }),
    fc.constantFrom('', '/'),
  );
  const globs = fc.array(
    glob.map(([start, parts, end]) => start + parts.join('/') + end),
    { maxLength: 2 },
  );
  let accepted = 0;
  fc.assert(
    fc.property(globs, globs, fc.array(name, { minLength: 2, maxLength: 4 }), (include, exclude, parts) => {
      const { accepts, enters } = filterOf({ ...LOCAL, include, exclude });
      if (!accepts(parts.join('/'))) return;
      accepted++;
      for (let depth = 1; depth < parts.length; depth++) expect(enters(parts.slice(0, depth).join('/'))).toBe(true);
    }),
    { numRuns: 3000 },
  );
  expect(accepted).toBeGreaterThan(20);
});

it('tells a path that exclude names from one that only misses include', () => {
  const { accepts, excludes } = filterOf({ ...S3, include: 'prod/**', exclude: 'old/' });
  const paths = ['prod/web', 'dev/web', 'prod/web.backup', 'prod/old/web', 'dev/old/./web'];
  expect([paths.filter(accepts), paths.filter(excludes)]).toEqual([['prod/web'], ['prod/old/web', 'dev/old/./web']]);
});
