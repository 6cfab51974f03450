// The props that are not fields, and types made from those that are.
import type { HostFieldProps } from './field-props.js';

/** The form in which a declaration reaches the state. All three are read alike. */
export type Carrier = 'null_resource' | 'terraform_data' | 'provider';

/** What a host needs to find its application. */
export type ApplicationIdentity = Pick<HostFieldProps, 'project' | 'service' | 'application' | 'environment' | 'zone'>;

export interface CarrierProps {
  /**
   * The form that this declaration takes in the state.
   *
   * @default - that of the nearest application or `setDefaultCarrier` above it, else `terraform_data`
   */
  readonly carrier?: Carrier;
}

/** The meta-arguments that a declaration hands to its resource. */
export type MetaArgument = 'dependsOn' | 'count' | 'forEach' | 'lifecycle' | 'provider';

/** A host's props without the names that its application gives. */
export type WithoutNames<Props> = Omit<Props, 'project' | 'service' | 'application'>;
