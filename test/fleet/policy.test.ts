import { expect, it } from 'vitest';
import { NO_POLICY } from '../../core/model/policy.js';
import { findingsOf } from '../../fleet/findings.js';
import { hiddenId } from '../../fleet/hidden.js';
import { breachesOf, confinePolicy, isProduction } from '../../fleet/policy.js';
import { policySettings } from '../../server/config/policy.js';
import { app } from '../support/calls.js';
import { catalogOf, held } from '../support/catalog.js';
import { host } from '../support/states.js';

it('knows production by its name', () => {
  const names = 'prod PRD Production eu-prod prod2 prod_eu | dev preprod pre-prod non_prod nonprod products'.split(' ');
  expect(names.filter((name) => isProduction(NO_POLICY, name))).toEqual(names.slice(0, names.indexOf('|')));
});

it('tells each thing that each selected host lacks, after its join', () => {
  const policy = policySettings.parse({
    rules: [
      { name: 'owned', hosts: { environment: 'prod' }, require: ['labels.team', 'metrics'] },
      { name: 'traceable', hosts: { 'labels.team': 'pay' }, require: 'instance_id', severity: 'warning' },
    ],
  });
  const bare = { application: 'bare', environment: 'prod' };
  const fleet = [
    ...app('good', { labels: { team: 'web' } }, { good1: '10.0.0.1' }),
    ...app('bare', { metrics: {}, labels: { team: '' } }, { bare1: '10.0.0.2' }),
    host('bare2', { ...bare, ip: '10.0.0.3', labels: { team: 'pay' } }),
    held(host('leaving', { ...bare, ip: '10.0.0.4' })),
    ...app('bare', { environment: 'dev', metrics: {} }, { dev1: '10.0.0.5' }),
  ];
  expect(findingsOf(catalogOf(fleet, { policy })).map(({ code, message }) => `${code}: ${message}`)).toEqual([
    'policy-breach: Host bare2 of shop/web/bare has no metrics, which the policy rule owned requires.',
    'policy-breach: Host bare1 of shop/web/bare has no label "team", which the policy rule owned requires.',
    'policy-breach: Host bare1 of shop/web/bare has no metrics, which the policy rule owned requires.',
    'policy-warning: Host bare2 of shop/web/bare has no instance_id, which the policy rule traceable requires.',
  ]);
});

it.each([
  [{ require: 'team' }, 'must be labels.<key>, or one of'],
  [{ require: [] }, 'must name at least one'],
  [{ require: 'zone', hosts: { enviroment: 'prod' } }, 'is not a parameter here'],
  [{ require: 'zone', hosts: { environment: [] } }, 'must name at least one'],
])('refuses the rule %j', (rule, problem) => {
  expect(policySettings.safeParse({ rules: [{ name: 'a', ...rule }] }).error?.message).toContain(problem);
});

it("shows a confined token no rule and no name of another team's", () => {
  const rule = (name: string, hosts: object) => ({ name, hosts, require: ['zone'], severity: 'error' as const });
  const rules = [rule('all', {}), rule('some', { project: ['pay', 'shop'] }), rule('theirs', { project: ['shop'] })];
  const shown = confinePolicy({ production: ['prod', 'dr'], rules } as any, { project: ['pay'], environment: ['dr'] });
  expect(shown).toMatchObject({
    production: ['dr'],
    rules: [rule('all', {}), rule('some', { project: [hiddenId('pay')] })],
  });
});

it('hides the names in a rule from a confined token, which still finds its own breaches', () => {
  const policy = policySettings.parse({
    rules: [{ name: 'traceable', hosts: { application: ['ledger', 'planned'] }, require: 'instance_id' }],
  });
  const shown = confinePolicy(policy, { project: ['shop'] });
  expect(JSON.stringify(shown)).not.toContain('ledger');
  const fleet = [...app('planned', {}, { a: '10.0.0.1' }), ...app('other', {}, { b: '10.0.0.2' })];
  expect(breachesOf(catalogOf(fleet, { policy: shown })).map(({ member }) => member.hostname)).toEqual(['a']);
});
