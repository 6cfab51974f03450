variable "name" {
  description = "The Ansible group's name, which is served as written."
  type        = string
  nullable    = false

  validation {
    condition     = trimspace(var.name) != ""
    error_message = "The name must not be empty."
  }
}

variable "project" {
  description = "The project that it belongs to, such as `shop`. It must not contain `/`."
  type        = string
  nullable    = false

  validation {
    condition     = trimspace(var.project) != "" && length(regexall("/", var.project)) == 0
    error_message = "The project must not be empty or contain \"/\"."
  }
}

variable "environment" {
  description = "Such as `prod`. Defaults to the source's `environment`, then to a workspace other than `default`."
  type        = string
  default     = null
}

variable "children" {
  description = "Groups whose hosts are in this one too."
  type        = list(string)
  default     = []
  nullable    = false
}

variable "vars" {
  description = "Ansible variables of the group. Any JSON."
  type        = any
  default     = {}
  nullable    = false

  validation {
    condition     = can(keys(var.vars))
    error_message = "The vars must be a map, such as { heap_mb = 8192 }."
  }
}

variable "order" {
  description = "Hostnames that come first in it, in this order."
  type        = list(string)
  default     = []
  nullable    = false
}
