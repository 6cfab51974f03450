# Production: four applications of two projects. No required_providers block is needed.

# Stands in for a real VM resource: as with one, its address and id are known only after apply.
resource "terraform_data" "vm" {
  for_each = {
    openbanking-api-01 = "127.0.1.11"
    openbanking-api-02 = "127.0.1.12"
    openbanking-api-03 = "127.0.1.13"
    consent-01         = "127.0.1.21"
    consent-02         = "127.0.1.22"
    card-01            = "127.0.1.31"
    card-02            = "127.0.1.32"
  }
  input = { ip = each.value, id = "vm-${substr(sha1(each.key), 0, 8)}" }
}

resource "kabang-resource_application" "api" {
  project     = "openbanking"
  service     = "openbanking"
  application = "openbanking-api"
  environment = "prod"
  description = "Account and transfer API for partner banks"
  deployment  = "docker"
  accounts    = ["app", "consul", "nginx"]
  domains     = ["https://openbanking.example.com"]
  vservers    = ["vs-openbanking-443"]
  outbounds   = ["clearing.example.net:443", "consent-01:8443", "consent-02:8443"]
  keys        = ["openbanking-tls", "clearing-client"]
  ports       = ["80:nginx", "8080:app"]
  labels      = { team = "open-platform", tier = "web" }
  groups      = ["jvm"]
  vars        = { heap_mb = 4096 }

  metrics = {
    __meta_application_metrics_0 = 19090
    __meta_application_metrics_1 = 19091
    __meta_nginx_metrics         = 9913
  }
  scrape = {
    __meta_application_metrics_0 = { path = "/actuator/prometheus" }
    __meta_application_metrics_1 = { path = "/actuator/prometheus" }
    __meta_nginx_metrics         = { job = "nginx" }
  }
}

resource "kabang-resource_host" "api" {
  for_each    = toset(["openbanking-api-01", "openbanking-api-02", "openbanking-api-03"])
  project     = kabang-resource_application.api.project
  service     = kabang-resource_application.api.service
  application = kabang-resource_application.api.application
  hostname    = each.key
  ip          = terraform_data.vm[each.key].output.ip
  instance_id = terraform_data.vm[each.key].output.id
  zone        = "seoul"
}

resource "kabang-resource_application" "consent" {
  project     = "openbanking"
  service     = "openbanking"
  application = "consent"
  environment = "prod"
  zone        = "seoul"
  description = "Records what each customer lets a partner see"
  deployment  = "docker"
  accounts    = ["app", "consul"]
  keys        = ["consent-signing"]
  ports       = ["8443:app"]
  labels      = { team = "open-platform", tier = "backend" }
  metrics     = { __meta_application_metrics_0 = 19090 }
  scrape      = { __meta_application_metrics_0 = { path = "/actuator/prometheus" } }
}

resource "kabang-resource_host" "consent" {
  for_each    = toset(["consent-01", "consent-02"])
  project     = kabang-resource_application.consent.project
  service     = kabang-resource_application.consent.service
  application = kabang-resource_application.consent.application
  hostname    = each.key
  ip          = terraform_data.vm[each.key].output.ip
  instance_id = terraform_data.vm[each.key].output.id
}

resource "kabang-resource_application" "card" {
  project     = "cards"
  service     = "debit"
  application = "card-api"
  environment = "prod"
  zone        = "seoul"
  description = "Authorises debit card payments"
  deployment  = "docker"
  accounts    = ["app", "consul", "nginx"]
  domains     = ["https://cards.example.com"]
  vservers    = ["vs-cards-443"]
  ports       = ["80:nginx", "8080:app"]
  labels      = { team = "payments", tier = "web" }
  groups      = ["jvm"]
  vars        = { heap_mb = 2048 }
  metrics     = { __meta_application_metrics_0 = 19090, __meta_nginx_metrics = 9913 }
  scrape = {
    __meta_application_metrics_0 = { path = "/actuator/prometheus" }
    __meta_nginx_metrics         = { job = "nginx" }
  }
}

resource "kabang-resource_host" "card" {
  for_each    = toset(["card-01", "card-02"])
  project     = kabang-resource_application.card.project
  service     = kabang-resource_application.card.service
  application = kabang-resource_application.card.application
  hostname    = each.key
  ip          = terraform_data.vm[each.key].output.ip
  instance_id = terraform_data.vm[each.key].output.id
}

resource "kabang-resource_application" "settlement" {
  project     = "cards"
  service     = "debit"
  application = "settlement"
  environment = "prod"
  zone        = "seoul"
  description = "Settles the day's payments overnight"
  deployment  = "systemd"
  accounts    = ["batch"]
  outbounds   = ["sftp.cardnetwork.example.net:22", "https://openbanking.example.com"]
  keys        = ["cardnetwork-sftp"]
  labels      = { team = "payments", tier = "batch" }
  metrics     = { batch_metrics = 19400 }
}

# A second declaration of one hostname: card-02 runs two applications.
resource "kabang-resource_host" "settlement" {
  project     = kabang-resource_application.settlement.project
  service     = kabang-resource_application.settlement.service
  application = kabang-resource_application.settlement.application
  hostname    = "card-02"
  ip          = terraform_data.vm["card-02"].output.ip
  instance_id = terraform_data.vm["card-02"].output.id
}

# The two APIs name this group. Declaring it gives it variables, and says which host a play takes first.
resource "kabang-resource_group" "jvm" {
  project     = "openbanking"
  environment = "prod"
  name        = "jvm"
  vars        = { java_version = 21 }
  order       = ["openbanking-api-01"]
}
