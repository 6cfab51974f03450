// An application in one stack and its hosts in another. Synthesise with `npx tsx main.ts`.
import { App, TerraformCount, TerraformStack } from 'cdktn';
import { Application, Host } from 'kabang-constructs/cdktn';

const app = new App();

const api = new Application(new TerraformStack(app, 'applications'), 'api', {
  project: 'shop',
  service: 'web',
  application: 'api',
  environment: 'prod',
  accounts: ['nginx'],
  ports: ['443:nginx'],
  metrics: { application_metrics: 9090 },
  scrape: { application_metrics: { path: '/actuator/prometheus' } },
});

const count = TerraformCount.of(2);
new Host(new TerraformStack(app, 'machines'), 'api', {
  ...api.identity,
  count,
  hostname: `shop-api-${count.index}`,
  ip: `192.0.2.1${count.index}`,
});

app.synth();
