# Development has an openbanking-api of its own. The environment keeps it apart from production's.

resource "kabang-resource_application" "api" {
  project     = "openbanking"
  service     = "openbanking"
  application = "openbanking-api"
  environment = "dev"
  zone        = "seoul"
  description = "Sandbox for partner banks"
  deployment  = "docker"
  accounts    = ["app", "consul", "nginx"]
  domains     = ["https://sandbox.openbanking.example.com"]
  ports       = ["80:nginx", "8080:app", "5005:debugger"]
  labels      = { team = "open-platform", tier = "web" }
  metrics     = { __meta_application_metrics_0 = 19090 }
  scrape      = { __meta_application_metrics_0 = { path = "/actuator/prometheus" } }
}

resource "terraform_data" "vm" {
  count = 2
  input = { name = format("openbanking-api-dev-%02d", count.index + 1), ip = "127.0.3.${count.index + 11}" }
}

resource "kabang-resource_host" "api" {
  count       = length(terraform_data.vm)
  project     = kabang-resource_application.api.project
  service     = kabang-resource_application.api.service
  application = kabang-resource_application.api.application
  hostname    = terraform_data.vm[count.index].output.name
  ip          = terraform_data.vm[count.index].output.ip
}
