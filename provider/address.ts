/** The local name: what comes before the first underscore of the resource types. */
export const PROVIDER_NAME = 'kabang-resource';

/** The `source` to write in `required_providers`. The host does not exist; a filesystem mirror supplies it. */
export const PROVIDER_SOURCE = `kabang.internal/kabang/${PROVIDER_NAME}`;

/** Terraform and OpenTofu each assume an address of their own for a module with no `required_providers`. */
export const PROVIDER_ADDRESSES = [
  PROVIDER_SOURCE,
  `registry.terraform.io/hashicorp/${PROVIDER_NAME}`,
  `registry.opentofu.org/hashicorp/${PROVIDER_NAME}`,
];

/** Independent of the package's version. It rises whenever the bundle's bytes change, because lock files pin them. */
export const PROVIDER_VERSION = '0.2.0';
