# `terraform apply` is the only command: Kabang runs base.yml on the host, and Prometheus finds its exporter.

variable "ip" {
  description = "In a real configuration this is an attribute of your machine."
  default     = "127.0.0.1"
}

variable "accounts" {
  type    = list(string)
  default = ["app"]
}

variable "exporter_port" {
  type    = number
  default = 9100
}

module "api" {
  # In your repository: a copy of node_modules/kabang/provider/module.
  source = "../../provider/module"

  project     = "shop"
  service     = "web"
  application = "api"
  environment = "prod"
  accounts    = var.accounts
  metrics     = { node = var.exporter_port }

  hosts = {
    shop-api-01 = { ip = var.ip }
  }
}
