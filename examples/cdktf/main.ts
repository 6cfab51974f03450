// One application and its hosts. Synthesise with `npx tsx main.ts`.
import { App, TerraformIterator, TerraformStack } from 'cdktf';
import { Application } from 'kabang-constructs/cdktf';

const app = new App();
const stack = new TerraformStack(app, 'shop');

const api = new Application(stack, 'api', {
  project: 'shop',
  service: 'web',
  application: 'api',
  environment: 'prod',
  accounts: ['nginx'],
  ports: ['443:nginx'],
  metrics: { application_metrics: 9090 },
  scrape: { application_metrics: { path: '/actuator/prometheus' } },
});

// In a real stack the addresses are attributes of your machines, such as `instance.privateIp`.
api.addHost('first', { hostname: 'shop-api-01', ip: '192.0.2.11' });

const machines = TerraformIterator.fromMap({ 'shop-api-02': '192.0.2.12', 'shop-api-03': '192.0.2.13' });
api.addHost('others', { forEach: machines, hostname: machines.key, ip: machines.value, status: 'provisioning' });

app.synth();
