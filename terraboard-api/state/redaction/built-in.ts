// The built-in rules. All of this goes into the fingerprint, so a change here reaches what is already stored.
import { SECRET_NAMES } from '../../../core/model/secret-names.js';

function list(text: string): string[] {
  return text.trim().split(/\s+/);
}

export const BUILT_IN = {
  /** Raise this when code in this folder starts to hide more. */
  revision: 4,

  ...SECRET_NAMES,

  /** A name that ends in one of these means a secret if its value looks generated… */
  keyWords: list('key keys auth salt encrypt'),

  /** …unless it has one of these. */
  publicKeyWords: list(`
    public pub publishable site ssh host kms partition row object s3 cache idempotency
    correlation tag foreign recv
  `),

  /** A name that ends in one of these says what something is called, or where it is. */
  nameWords: list(`
    id ids uuid guid moid arn arns name names host hosts hostname hostnames fqdn dns domain domains address addresses ip ips
    region zone location project bucket database engine user username image ami version fingerprint thumbprint etag digest
    checksum sha md5 serial accessor commit owner team
  `),

  tagWords: list('tags tags_all labels'),

  /** A resource whose type has one of these words hides its payload. */
  kindWords: list('key keys apikey apikeys secret secrets vault credential credentials password token'),
  payloads: list(`
    value values key key_string data data_json binary_data raw result content payload map yaml json text plaintext_value
  `),

  /** Programs that take a password after a flag whose name does not say so; with `after`, as the end of its argument. */
  passwordFlags: [
    {
      programs: 'mysql[a-z]{0,8}|mariadb(?:-[a-z]{1,8})?|mongo[a-z]{0,8}|cqlsh|sshpass|login|useradd|usermod',
      flags: ['-p'],
    },
    { programs: '7z[arz]?|(?:un)?rar', flags: ['-p'] },
    { programs: 'redis-cli|valkey-cli', flags: ['-a'] },
    { programs: 'snmp[a-z]{3,8}', flags: ['-c', '-A', '-X'] },
    { programs: 'ldap[a-z]{3,8}', flags: ['-w'] },
    { programs: 'sqlcmd|bcp|ipmitool|mosquitto_[ps]ub|zip|unzip', flags: ['-P'] },
    { programs: 'curl|etcdctl', flags: ['-u', '-U', '--user', '--proxy-user'], after: ':' },
    { programs: 'smbclient|ads', flags: ['-U'], after: '%' },
  ] as readonly { programs: string; flags: readonly string[]; after?: string }[],

  vendors: {
    package: '@secretlint/secretlint-rule-preset-recommend',
    version: '12.0.0',
    /** The first reads comments that would turn the others off. For the rest, rules here hide more, or more exactly. */
    without: list('filter-comments aws gcp basicauth privatekey database-connection-string'),
    /** How the tokens start that it lacks: Google, GitLab, Vault, HCP Terraform, Artifactory, DigitalOcean, PyPI, age. */
    prefixes: list(
      String.raw`AIza ya29\. gl[a-z]{1,4}t- hv[sbr]\. \.atlasv1\. AKCp do[opr]_v1_ pypi-Ag AGE-SECRET-KEY-`,
    ),
  },

  /** Secrets that a provider generates. Old CLIs mark neither them nor their copies, so these count as marked. */
  generated: {
    random_password: ['result'],
    random_bytes: ['base64', 'hex'],
    aws_iam_access_key: ['secret'],
  } as Readonly<Record<string, readonly string[]>>,

  places: list(`
    terraform_remote_state.* tfe_outputs.values tfe_variable.value external.result
    local_sensitive_file.content local_sensitive_file.content_base64 local_file.sensitive_content
    template_file.rendered *cloudinit_config.rendered *cloudinit_config.part.content
    helm_release.set_sensitive.value helm_release.metadata.values vault_approle_auth_backend_*.secret_id sops_*.data
    sops_*.raw aws_ssm_parameter.value aws_ssm_parameters_by_path.values azurerm_*.primary_key azurerm_*.secondary_key
    azurerm_virtual_machine_extension.protected_settings gitlab_*_variable.value
    proxmox_virtual_environment_file.source_raw.data *_acl_token*.secret_id nomad_variable.items
    onepassword_item.section.field.value heroku_*.sensitive_config_vars
    nutanix_virtual_machine.guest_customization_sysprep nutanix_virtual_machine_v2.guest_customization
    vsphere_virtual_machine.clone.customize.windows_sysprep_text
  `),

  exemptPlaces: [
    // Before format 4 a remote state's outputs are its own attributes, so all is hidden there but these.
    ...list('id backend config workspace environment').map((name) => `terraform_remote_state.${name}`),
    // The name of a file in a bucket, which is often a hash.
    '*_object.key',
  ],
};
