// Applications, hosts and groups as constructs of CDK for Terraform.
import { createRequire } from 'node:module';
import * as library from 'cdktf';
import type { Construct } from 'constructs';
import { ApplicationDeclaration, Declaration } from './declarations.js';
import type { ApplicationFieldProps, GroupFieldProps, HostFieldProps } from './field-props.js';
import type { NullBinding, Toolkit } from './library.js';
import type { CarrierProps, MetaArgument, WithoutNames } from './props.js';

export { setDefaultCarrier } from './default-carrier.js';
export type { Scrape } from './field-props.js';
export type { ApplicationIdentity, Carrier } from './props.js';

const NULL_BINDING = '@cdktf/provider-null';

/** On first use, so that only those who choose that carrier have to install it. */
function loadNullBinding(): NullBinding {
  try {
    return createRequire(import.meta.url)(NULL_BINDING) as NullBinding;
  } catch (cause) {
    const fix = `Run "npm install ${NULL_BINDING}", or choose the terraform_data carrier.`;
    throw new Error(`The null_resource carrier could not load ${NULL_BINDING}. ${fix}`, { cause });
  }
}

const toolkit: Toolkit = { library, loadNullBinding };

type ResourceProps = CarrierProps & Pick<library.TerraformMetaArguments, MetaArgument>;

export interface ApplicationProps extends ApplicationFieldProps, ResourceProps {}
export interface HostProps extends HostFieldProps, ResourceProps {}
export interface GroupProps extends GroupFieldProps, ResourceProps {}
export type AddHostProps = WithoutNames<HostProps>;

/** Declares that a machine runs an application, which may be kept in another stack. */
export class Host extends Declaration<library.TerraformResource> {
  constructor(scope: Construct, id: string, props: HostProps) {
    super(toolkit, 'host', scope, id, props);
  }
}

/** Declares an Ansible group: its children, its variables and the order of its hosts. */
export class Group extends Declaration<library.TerraformResource> {
  constructor(scope: Construct, id: string, props: GroupProps) {
    super(toolkit, 'group', scope, id, props);
  }
}

/** Declares an application: what its hosts serve, and the ports that Prometheus scrapes on them. */
export class Application extends ApplicationDeclaration<library.TerraformResource> {
  constructor(scope: Construct, id: string, props: ApplicationProps) {
    super(toolkit, scope, id, props);
  }

  /** Declares a host with this application's names and, unless it has its own, its environment, zone and carrier. */
  addHost(id: string, props: AddHostProps): Host {
    return new Host(this, id, this.hostProps(props));
  }
}
