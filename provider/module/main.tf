# Declares an application and its hosts as terraform_data. Each field has a precondition of its own, so that a value
# known only after apply puts off no check but its own.

locals {
  # Messages start with it, because Terraform does not say in which call of a module a precondition failed.
  id = "${var.project}/${var.service}/${var.application}"

  identity = {
    project     = var.project
    service     = var.service
    application = var.application
    environment = var.environment
    zone        = var.zone
  }

  details = {
    labels      = var.labels
    accounts    = var.accounts
    domains     = var.domains
    vservers    = var.vservers
    outbounds   = var.outbounds
    keys        = var.keys
    ports       = var.ports
    metrics     = var.metrics
    scrape      = var.scrape
    description = var.description
    deployment  = var.deployment
    vars        = var.vars
    groups      = var.groups
  }

  host_defaults = {
    hostname    = null
    ip          = null
    status      = null
    instance_id = null
    environment = null
    zone        = null
    labels      = null
    vars        = null
    groups      = null
  }

  hosts = { for key, host in var.hosts : key => merge(local.host_defaults, { hostname = key }, host) }
}

module "checks" {
  source = "./checks"

  declarations = merge(
    { application = { kind = "application", vars = var.vars, groups = var.groups } },
    { for key, host in local.hosts : "hosts.${key}" => { kind = "host", vars = host.vars, groups = host.groups } },
  )
}

resource "terraform_data" "application" {
  count = var.hosts_only ? 0 : 1

  input = merge(local.identity, local.details, { kabang_resource = "application" })

  lifecycle {
    precondition {
      condition     = length(local.bad_labels.application) == 0
      error_message = "${local.id}: labels: ${jsonencode(local.bad_labels.application)}: ${local.labels_rule}"
    }
    precondition {
      condition     = length(local.bad_keys) == 0
      error_message = "${local.id}: keys: the items at ${jsonencode(local.bad_keys)} hold private key text; give only each key's name."
    }
    precondition {
      condition     = length(local.bad_ports) == 0
      error_message = "${local.id}: ports: ${jsonencode(local.bad_ports)}: an item must be PORT[/tcp|/udp][:name] with a port from 1 to 65535."
    }
    precondition {
      condition     = length(local.bad_metric_ports) == 0
      error_message = "${local.id}: metrics: ${jsonencode(local.bad_metric_ports)}: a value must be a port from 1 to 65535."
    }
    precondition {
      condition     = length(local.bad_metric_keys) == 0
      error_message = "${local.id}: metrics: ${jsonencode(local.bad_metric_keys)}: a key must not be empty, start with \"__ansible_\", become a label under __meta_kabang_ or become the same label as another key."
    }
    precondition {
      condition     = length(local.bad_scrape_keys) == 0
      error_message = "${local.id}: scrape: ${jsonencode(local.bad_scrape_keys)}: a key must name an entry of metrics, and only once."
    }
    precondition {
      condition     = length(local.bad_scrapes) == 0
      error_message = "${local.id}: scrape: ${jsonencode(local.bad_scrapes)}: an entry takes only the strings job, path (starting with \"/\") and scheme (http or https)."
    }
    precondition {
      condition     = length(module.checks.bad.application.names) == 0
      error_message = "${local.id}: vars: ${jsonencode(module.checks.bad.application.names)}: ${module.checks.rule.names}"
    }
    precondition {
      condition     = length(module.checks.bad.application.settings) == 0
      error_message = "${local.id}: vars: ${jsonencode(module.checks.bad.application.settings)}: ${module.checks.rule.settings}"
    }
    precondition {
      condition     = length(module.checks.bad.application.contents) == 0
      error_message = "${local.id}: vars: ${jsonencode(module.checks.bad.application.contents)}: ${module.checks.rule.contents}"
    }
    precondition {
      condition     = length(module.checks.bad.application.groups) == 0
      error_message = "${local.id}: groups: ${jsonencode(module.checks.bad.application.groups)}: ${module.checks.rule.groups}"
    }
  }
}

resource "terraform_data" "host" {
  for_each = local.hosts

  input = merge(local.identity, each.value, {
    kabang_resource = "host"
    environment     = each.value.environment == null ? var.environment : each.value.environment
    zone            = each.value.zone == null ? var.zone : each.value.zone
  })

  lifecycle {
    precondition {
      condition     = length(setsubtract(keys(each.value), keys(local.host_defaults))) == 0
      error_message = "${local.id}: hosts[${jsonencode(each.key)}]: ${jsonencode(setsubtract(keys(each.value), keys(local.host_defaults)))}: not a field; the fields are ${join(", ", keys(local.host_defaults))}."
    }
    precondition {
      condition     = try(length(regexall(local.hostname, trimspace(each.value.hostname))) == 1 && !contains(["all", "ungrouped"], lower(trimspace(each.value.hostname))), false)
      error_message = "${local.id}: hosts[${jsonencode(each.key)}].hostname: ${jsonencode(each.value.hostname)} must be 1 to 253 ASCII letters, digits, \".\", \"-\" and \"_\", must not start with \"-\", and must not be \"all\" or \"ungrouped\"."
    }
    precondition {
      condition = anytrue([
        each.value.ip == null,
        can(regex("^(${local.ipv4})?$", trimspace(each.value.ip))),
        can(cidrhost("${regex(local.ipv6, trimspace(each.value.ip))}/0", 0)),
      ])
      error_message = "${local.id}: hosts[${jsonencode(each.key)}].ip: ${jsonencode(each.value.ip)} is not an IPv4 or IPv6 address."
    }
    precondition {
      condition     = each.value.status == null || can(regex("^(active|provisioning|maintenance)?$", trimspace(each.value.status)))
      error_message = "${local.id}: hosts[${jsonencode(each.key)}].status: ${jsonencode(each.value.status)} is not one of active, provisioning, maintenance."
    }
    precondition {
      condition     = can([for name in ["instance_id", "environment", "zone"] : tostring(each.value[name])])
      error_message = "${local.id}: hosts[${jsonencode(each.key)}]: instance_id, environment and zone must be strings."
    }
    precondition {
      condition     = each.value.labels == null || can([for value in values(each.value.labels) : tostring(value)])
      error_message = "${local.id}: hosts[${jsonencode(each.key)}].labels: must be a map of strings."
    }
    precondition {
      condition     = length(local.bad_labels["hosts.${each.key}"]) == 0
      error_message = "${local.id}: hosts[${jsonencode(each.key)}].labels: ${jsonencode(local.bad_labels["hosts.${each.key}"])}: ${local.labels_rule}"
    }
    precondition {
      condition     = (each.value.vars == null || can(keys(each.value.vars))) && (each.value.groups == null || can(compact(each.value.groups)))
      error_message = "${local.id}: hosts[${jsonencode(each.key)}]: vars must be a map, and groups a list of strings."
    }
    precondition {
      condition     = length(module.checks.bad["hosts.${each.key}"].names) == 0
      error_message = "${local.id}: hosts[${jsonencode(each.key)}].vars: ${jsonencode(module.checks.bad["hosts.${each.key}"].names)}: ${module.checks.rule.names}"
    }
    precondition {
      condition     = length(module.checks.bad["hosts.${each.key}"].settings) == 0
      error_message = "${local.id}: hosts[${jsonencode(each.key)}].vars: ${jsonencode(module.checks.bad["hosts.${each.key}"].settings)}: ${module.checks.rule.settings}"
    }
    precondition {
      condition     = length(module.checks.bad["hosts.${each.key}"].contents) == 0
      error_message = "${local.id}: hosts[${jsonencode(each.key)}].vars: ${jsonencode(module.checks.bad["hosts.${each.key}"].contents)}: ${module.checks.rule.contents}"
    }
    precondition {
      condition     = length(module.checks.bad["hosts.${each.key}"].groups) == 0
      error_message = "${local.id}: hosts[${jsonencode(each.key)}].groups: ${jsonencode(module.checks.bad["hosts.${each.key}"].groups)}: ${module.checks.rule.groups}"
    }
    precondition {
      condition     = !var.hosts_only || length(local.given_details) == 0
      error_message = "${local.id}: ${join(", ", local.given_details)}: with hosts_only these would be lost. Set them where the application is declared."
    }
  }
}
