# One application and its hosts, with no provider to install and no Node on the runner.

module "api" {
  # In your repository: a copy of node_modules/kabang/provider/module.
  source = "../../provider/module"

  project     = "shop"
  service     = "web"
  application = "api"
  environment = "prod"
  accounts    = ["nginx"]
  ports       = ["443:nginx"]
  metrics     = { application_metrics = 9090 }
  scrape      = { application_metrics = { path = "/actuator/prometheus" } }

  # In a real configuration the addresses are attributes of your machines.
  hosts = {
    shop-api-01 = { ip = "192.0.2.11" }
    shop-api-02 = { ip = "192.0.2.12", status = "maintenance" }
  }
}
