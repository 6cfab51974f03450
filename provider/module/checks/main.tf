# The provider's rules for variables and for the names of groups, which applications, hosts and groups share.

variable "declarations" {
  description = "Objects with a `kind`, `vars`, and the names of some `groups`."
  type        = any
}

locals {
  template    = "\\{[{%#]|^#jinja2:"
  private_key = "-----BEGIN [A-Z0-9 ]*PRIVATE KEY|---- BEGIN SSH2 [A-Z ]*PRIVATE KEY|PuTTY-User-Key-File-"
  json_string = "\"((?:[^\"\\\\]|\\\\.)*)\"(:?)"
  user        = "^\\w[\\w.@\\\\-]{0,255}$"

  # These read JSON whose strings are taken out. The outermost of the 33 levels holds the variable's name.
  long_number = "[^\\d.](\\d{16,}(?:\\.\\d+)?)"
  shallow     = "^${join("", [for level in range(33) : "(?:[\\[{]"])}${join("", [for level in range(33) : "[\\]}])*"])}$"

  common_settings = {
    ansible_user        = local.user
    ansible_port        = "^0*(?:[1-9]\\d{0,3}|[1-5]\\d{4}|6[0-4]\\d{3}|65[0-4]\\d\\d|655[0-2]\\d|6553[0-5])$"
    ansible_become      = "(?i)^(?:true|false|yes|no|on|off|1|0)$"
    ansible_become_user = local.user
    ansible_connection  = "^(?:ansible\\.builtin\\.)?(?:ssh|paramiko|paramiko_ssh|winrm|psrp)$"
  }
  settings = {
    application = local.common_settings
    host        = merge(local.common_settings, { ansible_host = "^\\w[\\w.-]{0,253}$|^(?:[[:xdigit:]]{0,4}:){2,8}[[:xdigit:].]*$" })
    group       = merge(local.common_settings, { ansible_group_priority = "^-?\\d{1,9}$" })
  }

  reserved_variable = "^(?:$|kabang_|(?:inventory_(?:dir|file|hostname|hostname_short)|groups|group_names|hostvars|play_hosts|playbook_dir|role_path|omit|vars|lookup|query|q)$)"
  reserved_group    = "^(?:all|_meta|localhost|127\\.0\\.0\\.1|::1|\\.+)$|^(?:kabang_|__ansible_)|/|\\p{Cc}|^.{513}|${local.template}"
}

output "bad" {
  description = "For each declaration, the names that break each rule. Names and values are apart, so that a value known only after apply puts off no check of a name."
  value = {
    for key, each in var.declarations : key => {
      names = [
        for name in try(keys(each.vars), []) : name
        if can(regex(local.reserved_variable, name)) || (startswith(name, "ansible_") && !contains(keys(local.settings[each.kind]), name))
      ]
      settings = [
        for name, pattern in local.settings[each.kind] : name
        if try(each.vars[name], null) != null && !can(regex(pattern, each.vars[name]))
      ]
      contents = [
        for name, json in { for name, value in try(merge(each.vars), {}) : name => jsonencode({ (name) = value }) } : name
        if anytrue(flatten([
          [
            for text in regexall(local.json_string, json) :
            can(regex(text[1] == ":" ? "${local.template}|^__ansible_" : local.private_key, text[0]))
          ],
          [for digits in flatten(regexall(local.long_number, replace(json, "/${local.json_string}/", " "))) : tonumber(digits) > 9007199254740991],
          !can(regex(local.shallow, replace(json, "/${local.json_string}|[^\\[\\]{}]/", ""))),
        ]))
      ]
      groups = try([for name in compact(each.groups) : name if can(regex(local.reserved_group, trimspace(name)))], [])
    }
  }
}

output "rule" {
  description = "What to say of the names in `bad`."
  value = {
    names    = "a state may not set these; put them in group_vars/ beside the playbooks."
    settings = "a user must be a plain name, a port from 1 to 65535, become true or false, a connection ssh, paramiko, winrm or psrp, a host a name or an address, and a priority a whole number; put anything else in group_vars/ beside the playbooks."
    contents = "these hold private key text, a key that Ansible would not take as text, a number too large to keep exactly, or more than 32 levels; put them in group_vars/ beside the playbooks."
    groups   = "a name must not be all, _meta or localhost, start with \"kabang_\", be a path or a template, or be longer than 512 characters."
  }
}
