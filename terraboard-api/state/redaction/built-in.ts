// The built-in rules. All of this goes into the fingerprint, so a change here reaches what is already stored.

function list(text: string): string[] {
  return text.trim().split(/\s+/);
}

export const BUILT_IN = {
  /** Raise this when code in this folder starts to hide more. */
  revision: 2,

  /** Words that mean a secret wherever they stand in a name. */
  words: list(`
    password passwords passwd passphrase passcode secret secrets token tokens credential credentials psk
    private_key private_keys privatekey privkey secret_key secretkey api_key api_keys apikey access_key accesskey
    account_key auth_key authkey master_key shared_key preshared_key signing_key encryption_key license_key client_key
    customer_key session_key connection_string connection_strings connectionstring conn_str bcrypt_hash keytab webhook_url
    kubeconfig kube_config kube_admin_config dockerconfigjson user_data userdata custom_data startup_script
  `),

  /** These count at the end of a longer word too, as in PGPASSWORD. */
  endings: list('password passwd passphrase secret token apikey'),

  /** Words that mean a secret only at the end of a name. */
  lastWords: list('pass dbpass pgpass pwd pw creds authorization plaintext'),

  /** After a secret word, these make it a fact about the secret: `token_ttl`, `password_length`. */
  descriptors: list(`
    id ids name names arn arns ref refs reference type types kind format mode method algorithm version versions
    ttl age lifetime duration validity timeout period interval expiry expiration expires rotation date time at days hours
    minutes seconds units length size bits count limit uses policy policies prevention requirements cidrs scopes
    path file filename dir url uri endpoint port header issuer
    audience enabled required authentication status state description fingerprint username
  `),

  /** These do so only straight after it: `token_service` is a service, but `password_sql_server` is a password. */
  neighbours: list('host server service manager store provider source user'),

  exemptNames: list('http_tokens proxy_pass max_tokens image_pull_secrets'),

  /** Secrets that a provider generates. Old CLIs mark neither them nor their copies, so these count as marked. */
  generated: {
    random_password: ['result'],
    random_bytes: ['base64', 'hex'],
    aws_iam_access_key: ['secret'],
  } as Readonly<Record<string, readonly string[]>>,

  places: list(`
    terraform_remote_state.* tfe_outputs.values tfe_variable.value ansible_vault.yaml external.result
    local_sensitive_file.content local_sensitive_file.content_base64 local_file.sensitive_content
    template_file.rendered *cloudinit_config.rendered *cloudinit_config.part.content
    kubernetes_secret*.data kubernetes_secret*.binary_data helm_release.set_sensitive.value helm_release.metadata.values
    vault_*.data vault_*.data_json vault_approle_auth_backend_*.secret_id sops_*.data sops_*.raw docker_secret.data
    aws_ssm_parameter.value aws_ssm_parameters_by_path.values azurerm_key_vault_secret.value azuread_*_password.value
    azurerm_*.primary_key azurerm_*.secondary_key azurerm_virtual_machine_extension.protected_settings
    github_*_secret.plaintext_value gitlab_*_variable.value proxmox_virtual_environment_file.source_raw.data
    nutanix_virtual_machine.guest_customization_sysprep nutanix_virtual_machine_v2.guest_customization
    vsphere_virtual_machine.clone.customize.windows_sysprep_text
  `),

  /** Before format 4 a remote state's outputs are its own attributes, so all is hidden there but these. */
  exemptPlaces: list('id backend config workspace environment').map((name) => `terraform_remote_state.${name}`),
};
