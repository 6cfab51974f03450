variable "project" {
  description = "The project that it belongs to, such as `shop`. It must not contain `/`."
  type        = string
  nullable    = false

  validation {
    condition     = trimspace(var.project) != "" && length(regexall("/", var.project)) == 0
    error_message = "The project must not be empty or contain \"/\"."
  }
}

variable "service" {
  description = "The service within the project, such as `web`. It must not contain `/`."
  type        = string
  nullable    = false

  validation {
    condition     = trimspace(var.service) != "" && length(regexall("/", var.service)) == 0
    error_message = "The service must not be empty or contain \"/\"."
  }
}

variable "application" {
  description = "The application within the service, such as `api`. It must not contain `/`."
  type        = string
  nullable    = false

  validation {
    condition     = trimspace(var.application) != "" && length(regexall("/", var.application)) == 0
    error_message = "The application must not be empty or contain \"/\"."
  }
}

variable "environment" {
  description = "Such as `prod`. Defaults to the source's `environment`, then to a workspace other than `default`."
  type        = string
  default     = null
}

variable "zone" {
  description = "Where it runs, such as a data centre."
  type        = string
  default     = null
}

variable "labels" {
  description = "Your own labels, such as a `team`. A key must not start with `__ansible_`."
  type        = map(string)
  default     = {}
  nullable    = false
}

variable "accounts" {
  description = "System accounts on its hosts. Each becomes an Ansible group, and must not contain a comma."
  type        = list(string)
  default     = []
  nullable    = false

  validation {
    condition     = length(regexall(",", join(" ", compact(var.accounts)))) == 0
    error_message = "An item of accounts must not contain a comma; write one item for each."
  }
}

variable "domains" {
  description = "Domains or URLs that it serves. An item must not contain a comma."
  type        = list(string)
  default     = []
  nullable    = false

  validation {
    condition     = length(regexall(",", join(" ", compact(var.domains)))) == 0
    error_message = "An item of domains must not contain a comma; write one item for each."
  }
}

variable "vservers" {
  description = "Virtual servers of the load balancers in front of it."
  type        = list(string)
  default     = []
  nullable    = false
}

variable "outbounds" {
  description = "Destinations that it connects to."
  type        = list(string)
  default     = []
  nullable    = false
}

variable "keys" {
  description = "Names of the keys that it uses. Private key text is refused."
  type        = list(string)
  default     = []
  nullable    = false
}

variable "ports" {
  description = "Ports that it listens on, as `PORT[/tcp|/udp][:name]`, such as `80:nginx` or `53/udp`."
  type        = list(string)
  default     = []
  nullable    = false
}

variable "metrics" {
  description = "The ports that Prometheus is to scrape, each under a name, such as `{ nginx = 9913 }`."
  type        = map(number)
  default     = {}
  nullable    = false
}

# Untyped, like hosts: converting to an object type would drop a misspelt attribute without a word.
variable "scrape" {
  description = "How to scrape a key of `metrics`: its `job`, `path` and `scheme`, each optional."
  type        = any
  default     = {}
  nullable    = false

  validation {
    condition     = can([for entry in values(var.scrape) : merge(entry)])
    error_message = "The scrape must be a map of objects, keyed like metrics."
  }
}

variable "description" {
  description = "What it is for, in free text."
  type        = string
  default     = null
}

variable "deployment" {
  description = "How it is deployed, such as `docker`."
  type        = string
  default     = null
}

variable "vars" {
  description = "Ansible variables of the application's group. Any JSON."
  type        = any
  default     = {}
  nullable    = false

  validation {
    condition     = can(keys(var.vars))
    error_message = "The vars must be a map, such as { heap_mb = 8192 }."
  }
}

variable "groups" {
  description = "Ansible groups that its hosts are in."
  type        = list(string)
  default     = []
  nullable    = false
}

variable "hosts" {
  description = "Its hosts, each with optional `hostname` (by default its key), `ip`, `status`, `instance_id`, `environment`, `zone`, `labels`, `vars` and `groups`."
  type        = any
  default     = {}
  nullable    = false

  validation {
    condition     = can([for host in values(var.hosts) : merge(host)])
    error_message = "The hosts must be a map of objects, such as { web01 = { ip = \"10.0.0.1\" } }."
  }
}

variable "hosts_only" {
  description = "Declare only the hosts, for an application that is kept elsewhere."
  type        = bool
  default     = false
  nullable    = false
}
