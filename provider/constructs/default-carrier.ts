// Which carrier a declaration gets. Construct context is no use here: it cannot be set once a stack has a backend.
import type { IConstruct } from 'constructs';
import type { Carrier } from './props.js';

const CARRIERS: readonly Carrier[] = ['null_resource', 'terraform_data', 'provider'];

const defaults = new WeakMap<IConstruct, Carrier>();
const declarations = new WeakSet<IConstruct>();

function remember(scope: IConstruct, carrier: Carrier): Carrier {
  if (!CARRIERS.includes(carrier)) {
    throw new Error(`[${scope.node.path}] carrier: ${JSON.stringify(carrier)} is not one of ${CARRIERS.join(', ')}`);
  }
  defaults.set(scope, carrier);
  return carrier;
}

/**
 * Sets the carrier of every declaration under `scope` (an app, a stack or any construct) that does not name its own.
 * Call it before declaring anything there.
 */
export function setDefaultCarrier(scope: IConstruct, carrier: Carrier): void {
  const earlier = scope.node.findAll().find((construct) => declarations.has(construct));
  if (earlier) {
    throw new Error(`[${earlier.node.path}] already has its carrier. Call setDefaultCarrier before declaring it.`);
  }
  remember(scope, carrier);
}

/** Settles a declaration's carrier, which becomes the default of the hosts added to it. */
export function chooseCarrier(declaration: IConstruct, own: Carrier | undefined): Carrier {
  declarations.add(declaration);
  const inherited = declaration.node.scopes.map((scope) => defaults.get(scope)).findLast(Boolean);
  // It updates in place. An edit destroys a null_resource first, so an apply that then fails loses the declaration.
  return remember(declaration, own ?? inherited ?? 'terraform_data');
}
