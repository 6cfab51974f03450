# The provider's rules. Each bad_* lists what breaks one. As everywhere, space around a value is ignored, and null or
# an empty string counts as absent.

locals {
  hostname    = "^[\\w.][\\w.-]{0,252}$"
  octet       = "(?:25[0-5]|2[0-4]\\d|1\\d\\d|[1-9]?\\d)"
  ipv4        = "${local.octet}(?:\\.${local.octet}){3}"
  ipv6        = "^(?:[[:xdigit:]]{0,4}:){2,8}(?:[[:xdigit:]]{0,4}|${local.ipv4})$"
  port_entry  = "^(\\d{1,5})(?:/tcp|/udp)?(?::\\S[^\\r\\n]*)?$"
  private_key = "-----BEGIN [A-Z0-9 ]*PRIVATE KEY|---- BEGIN SSH2 [A-Z ]*PRIVATE KEY|PuTTY-User-Key-File-"

  given_details = [for name, value in local.details : name if try(length(value), 0) > 0]

  labels_rule = "a key must not be empty, start with \"__ansible_\" or differ from another only by space."
  label_maps  = merge({ application = var.labels }, { for key, host in local.hosts : "hosts.${key}" => host.labels })
  bad_labels = {
    for owner, labels in local.label_maps : owner => [
      for key, uses in try({ for key, value in labels : trimspace(key) => key... if value != null }, {}) :
      key if key == "" || startswith(key, "__ansible_") || length(uses) > 1
    ]
  }

  # Positions, because the message must not repeat the text.
  bad_keys = [for index, key in var.keys : index if can(regex(local.private_key, key))]

  bad_ports = [
    for entry in compact([for item in compact(var.ports) : trimspace(item)]) : entry
    if !try(alltrue([for port in regex(local.port_entry, entry) : tonumber(port) >= 1 && tonumber(port) <= 65535]), false)
  ]

  metrics = { for key, port in var.metrics : key => port if port != null }
  scrape  = { for key, entry in var.scrape : key => entry if entry != null }

  # The Prometheus label that each key becomes, without its "__meta_".
  label_of = {
    for key in setunion(keys(var.metrics), keys(var.scrape)) :
    key => trimprefix(replace(trimspace(key), "/\\W/", "_"), "__meta_")
  }
  metric_keys = { for key in keys(local.metrics) : local.label_of[key] => key... }
  scrape_keys = { for key in keys(local.scrape) : local.label_of[key] => key... }

  bad_metric_ports = [for key, port in local.metrics : key if port < 1 || port > 65535 || floor(port) != port]
  bad_metric_keys = flatten([
    for label, uses in local.metric_keys : [
      for key in uses : key
      if trimspace(key) == "" || startswith(trimspace(key), "__ansible_") || startswith(label, "kabang_") || length(uses) > 1
    ]
  ])

  bad_scrape_keys = flatten([
    for label, uses in local.scrape_keys : uses
    if length(uses) > 1 || !contains([for key in keys(var.metrics) : local.label_of[key]], label)
  ])
  scrape_patterns = { job = "", path = "^(/|$)", scheme = "^(https?)?$" }
  bad_scrapes = [
    for key, entry in local.scrape : key
    if !can([for name, value in entry : regex(local.scrape_patterns[name], trimspace(value)) if value != null])
  ]
}
