// Hand-made states, for cases that need no real Terraform run.

export const NAMES = { project: 'shop', service: 'web', application: 'api' };

export interface Instance {
  type: string;
  name: string;
  attributes: Record<string, unknown>;
  module?: string;
  tainted?: boolean;
  deposed?: string;
}

export function application(fields: Record<string, unknown> = {}, more: Partial<Instance> = {}): Instance {
  const attributes = { ...NAMES, metrics: { app: 9090 }, ...fields };
  return { type: 'kabang-resource_application', name: attributes.application, attributes, ...more };
}

export function host(hostname: string, fields: Record<string, unknown> = {}, more: Partial<Instance> = {}): Instance {
  return { type: 'kabang-resource_host', name: hostname, attributes: { ...NAMES, hostname, ...fields }, ...more };
}

export function group(name: string, fields: Record<string, unknown> = {}, more: Partial<Instance> = {}): Instance {
  return { type: 'kabang-resource_group', name, attributes: { project: NAMES.project, name, ...fields }, ...more };
}

/** The text of a format 4 state. */
export function stateText(instances: Instance[], top: Record<string, unknown> = {}) {
  const resources = instances.map(({ attributes, tainted, deposed, ...resource }) => ({
    mode: 'managed',
    ...resource,
    provider: 'provider["kabang.internal/kabang/kabang-resource"]',
    instances: [
      { schema_version: 0, status: tainted ? 'tainted' : undefined, deposed, attributes, sensitive_attributes: [] },
    ],
  }));
  const state = { version: 4, terraform_version: '1.11.4', serial: 1, lineage: 'lineage-1', outputs: {}, resources };
  return JSON.stringify({ ...state, ...top }, null, 2);
}
