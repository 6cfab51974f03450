// The libraries drop all but letters, digits, "-" and "_" from a logical id, and merge resources that then share one.
// With "web-1.1" and "web-11" as ids, a host would vanish without a word.
import type { Resource, Stack } from './library.js';

const watched = new WeakMap<Stack, Resource[]>();

function checkAddresses(resources: readonly Resource[]): string[] {
  const owners = new Map<string, string | undefined>();
  return resources.flatMap(({ terraformResourceType, friendlyUniqueId, node }) => {
    const address = `${terraformResourceType}.${friendlyUniqueId}`;
    const path = node.scope?.node.path;
    if (!/^[\p{L}_]/u.test(friendlyUniqueId)) {
      return `${path} would have the address "${address}", which Terraform refuses. Start its id with an ASCII letter.`;
    }
    const owner = owners.get(address);
    if (owner) return `${owner} and ${path} would share the address "${address}". Give one of them another id.`;
    owners.set(address, path);
    return [];
  });
}

export function requireOwnAddress(stack: Stack, resource: Resource): void {
  const resources = watched.get(stack) ?? [];
  if (resources.length === 0) stack.node.addValidation({ validate: () => checkAddresses(resources) });
  resources.push(resource);
  watched.set(stack, resources);
}
