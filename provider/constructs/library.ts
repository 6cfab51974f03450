// What the shared code needs of `cdktf` or `cdktn`. It is spelled out here, not imported, because a user has only
// one of the two, and the type declarations must not ask for the other.
import type { Construct, IConstruct } from 'constructs';

export interface ResolveContext {
  resolve(value: unknown): unknown;
}

export interface Resolvable {
  resolve(context: ResolveContext): unknown;
}

export interface Provider extends Construct {
  readonly terraformResourceType: string;
  terraformGeneratorMetadata?: { providerName: string; providerVersion?: string; providerVersionConstraint?: string };
}

export interface Resource extends Construct {
  readonly fqn: string;
  readonly terraformResourceType: string;
  readonly friendlyUniqueId: string;
}

export interface Stack extends Construct {
  allProviders(): Provider[];
}

interface ElementConfig {
  terraformResourceType: string;
  terraformGeneratorMetadata: { providerName: string };
}

export interface Library {
  readonly Aspects: { of(scope: IConstruct): { add(aspect: { visit(node: IConstruct): void }): void } };
  readonly Lazy: { stringValue(producer: { produce(context: ResolveContext): string }): string };
  readonly TerraformProvider: abstract new (scope: Construct, id: string, config: ElementConfig) => Provider;
  readonly TerraformResource: new (scope: Construct, id: string, config: ElementConfig) => Resource;
  readonly TerraformStack: { new (scope: Construct, id: string): Stack; of(construct: IConstruct): Stack };
  readonly Tokenization: {
    isResolvable(value: unknown): value is Resolvable;
    reverseString(text: string): { readonly firstToken: Resolvable | undefined };
    reverseNumber(value: number): Resolvable | undefined;
    reverseList(list: string[]): Resolvable | undefined;
    reverseMap(map: Record<string, unknown>): Resolvable | undefined;
  };
}

/** The classes of `@cdktf/provider-null`. */
export interface NullBinding {
  readonly provider: { readonly NullProvider: new (scope: Construct, id: string) => Provider };
  readonly resource: { readonly Resource: new (scope: Construct, id: string, config: object) => Resource };
}

/** All in which the two entry points differ. */
export interface Toolkit {
  readonly library: Library;
  readonly loadNullBinding?: () => NullBinding;
}
