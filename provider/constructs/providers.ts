// Gives a stack the provider construct that a carrier needs. It happens at synth, when all the user's own are there.
import type { Construct } from 'constructs';
import { PROVIDER_NAME, PROVIDER_SOURCE } from '../address.js';
import type { Provider, Stack, Toolkit } from './library.js';

const REQUIREMENTS = {
  null: { source: 'hashicorp/null', version: '~> 3.0' },
  // Any version, so that upgrading the package does not invalidate lock files and mirrors.
  [PROVIDER_NAME]: { source: PROVIDER_SOURCE, version: undefined },
};

type ProviderName = keyof typeof REQUIREMENTS;

const required = new WeakMap<Stack, Set<ProviderName>>();

function addProvider({ library, loadNullBinding }: Toolkit, stack: Stack, name: ProviderName): Provider {
  const id = `kabang:${name}`;
  if (name === 'null' && loadNullBinding) return new (loadNullBinding().provider.NullProvider)(stack, id);
  const { source, version } = REQUIREMENTS[name];
  const config = {
    terraformResourceType: name,
    terraformProviderSource: source,
    terraformGeneratorMetadata: { providerName: name, providerVersionConstraint: version },
  };
  return new (class extends library.TerraformProvider {})(stack, id, config);
}

/** A binding demands the very version that it was generated from. The range that it was generated for is enough. */
function unpin(provider: Provider): void {
  const metadata = provider.terraformGeneratorMetadata;
  if (!metadata?.providerVersionConstraint) return;
  provider.terraformGeneratorMetadata = { ...metadata, providerVersion: undefined };
}

function provide(toolkit: Toolkit, stack: Stack, name: ProviderName): void {
  const providers = stack.allProviders().filter((provider) => provider.terraformResourceType === name);
  if (providers.length === 0) providers.push(addProvider(toolkit, stack, name));
  if (name === 'null') providers.forEach(unpin);
}

export function requireProvider(toolkit: Toolkit, scope: Construct, name: ProviderName): void {
  const { Aspects, TerraformStack } = toolkit.library;
  const stack = TerraformStack.of(scope);
  const names = required.get(stack) ?? new Set();
  if (names.has(name)) return;
  required.set(stack, names.add(name));
  Aspects.of(stack).add({
    visit(node) {
      if (node === stack) provide(toolkit, stack, name);
    },
  });
}
