import { Gauge, type Registry } from 'prom-client';

export type Sample = [labels: Record<string, string>, value: number];
type Samples = () => Sample[] | Promise<Sample[]>;

/** Adds a gauge whose samples are worked out at each scrape. Without any it is absent, and not zero. */
export function addGauge(registry: Registry, name: string, help: string, labelNames: string[], samples: Samples): void {
  async function collect(this: Gauge): Promise<void> {
    const current = await samples();
    this.reset();
    this.remove({});
    for (const [labels, value] of current) this.set(labels, value);
  }
  new Gauge({ name, help, labelNames, registers: [registry], collect });
}
