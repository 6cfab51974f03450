# The recovery site declares only hosts. They get their accounts, ports and metrics from the application in prod/,
# which is in another state.

terraform {
  required_providers {
    kabang-resource = { source = "kabang.internal/kabang/kabang-resource" }
  }
}

resource "terraform_data" "vm" {
  for_each = {
    openbanking-api-dr-01 = { ip = "127.0.2.11", status = "active" }
    openbanking-api-dr-02 = { ip = "127.0.2.12", status = "maintenance" }
  }
  input = each.value
}

resource "kabang-resource_host" "standby" {
  for_each    = terraform_data.vm
  project     = "openbanking"
  service     = "openbanking"
  application = "openbanking-api"
  environment = "prod"
  zone        = "busan"
  hostname    = each.key
  ip          = each.value.output.ip
  status      = each.value.input.status
  labels      = { role = "standby" }
}
