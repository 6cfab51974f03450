// The constructs themselves, for either library. `Carrying` is that library's TerraformResource.
import { Construct } from 'constructs';
import type { Kind } from '../../core/model/declaration.js';
import { requireOwnAddress } from './addresses.js';
import { checkFields } from './check.js';
import { chooseCarrier } from './default-carrier.js';
import type { Library, Resource, Stack, Toolkit } from './library.js';
import type { ApplicationIdentity, Carrier, CarrierProps, MetaArgument, WithoutNames } from './props.js';
import { createResource } from './resources.js';

type ResourceProps = CarrierProps & { readonly [Name in MetaArgument]?: unknown };
type DeclarationProps = ApplicationIdentity & ResourceProps;

const NAMES = ['project', 'service', 'application'] as const;

/** The two libraries recognise each other's stacks, and then fail at synth with errors that say nothing of the cause. */
function stackOf({ TerraformStack }: Library, declaration: Construct): Stack {
  const stack = TerraformStack.of(declaration);
  if (stack instanceof TerraformStack) return stack;
  throw new Error(
    `[${declaration.node.path}] is in a stack of another library. Import from kabang/cdktf for cdktf and from ` +
      'kabang/cdktn for cdktn, and keep only one copy of that library installed.',
  );
}

export abstract class Declaration<Carrying extends { readonly fqn: string }> extends Construct {
  /** The form that this declaration takes in the state. */
  readonly carrier: Carrier;
  /** The resource that carries it: for `overrideLogicalId`, `moveFromId`, `addOverride` and the like. */
  readonly resource: Carrying;

  protected constructor(toolkit: Toolkit, kind: Kind, scope: Construct, id: string, props: ResourceProps) {
    super(scope, id);
    const stack = stackOf(toolkit.library, this);
    const { carrier, dependsOn, count, forEach, lifecycle, provider, ...fields } = props;
    const metaArguments = { dependsOn, count, forEach, lifecycle, provider };
    this.carrier = chooseCarrier(this, carrier);
    const resource = createResource(toolkit, this, { kind, carrier: this.carrier, fields, metaArguments });
    this.resource = resource as Resource & Carrying;
    requireOwnAddress(stack, resource);
    this.node.addValidation({ validate: () => checkFields(toolkit.library, kind, fields) });
  }

  /** A reference to the resource, so that a declaration can stand in `dependsOn`. */
  get fqn(): string {
    return this.resource.fqn;
  }
}

export abstract class ApplicationDeclaration<Carrying extends { readonly fqn: string }> extends Declaration<Carrying> {
  /** The fields that name this application. Spread them into a `Host` that is kept in another stack. */
  readonly identity: ApplicationIdentity;
  private readonly repetition: Pick<DeclarationProps, 'count' | 'forEach'>;

  protected constructor(toolkit: Toolkit, scope: Construct, id: string, props: DeclarationProps) {
    super(toolkit, 'application', scope, id, props);
    // The values as given, not references to the resource: replacing it must not replace its hosts.
    const { project, service, application, environment, zone, count, forEach } = props;
    this.identity = { project, service, application, environment, zone };
    this.repetition = { count, forEach };
  }

  /** Completes the props of a host that is added to this application. */
  protected hostProps<Props extends WithoutNames<DeclarationProps>>(props: Props): Props & ApplicationIdentity {
    const other = NAMES.find((name) => (Reflect.get(props, name) ?? this.identity[name]) !== this.identity[name]);
    if (other) {
      throw new Error(`[${this.node.path}] addHost gives a host this ${other}. To name another, use new Host(...).`);
    }
    const { environment = this.identity.environment, zone = this.identity.zone } = props;
    return { ...props, ...this.hostRepetition(props), ...this.identity, environment, zone };
  }

  /** The identity of a repeated application may hold `each` or `count`, which must mean the same in its host. */
  private hostRepetition(host: Pick<DeclarationProps, 'count' | 'forEach'>): object {
    const { count, forEach } = this.repetition;
    if (count === undefined && forEach === undefined) return {};
    if ((host.count ?? count) === count && (host.forEach ?? forEach) === forEach) return this.repetition;
    throw new Error(
      `[${this.node.path}] has a count or forEach, which addHost repeats, so the host cannot have another. ` +
        'Use new Host(...) and name the application there.',
    );
  }
}
