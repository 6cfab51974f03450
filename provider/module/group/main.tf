# Declares an Ansible group as terraform_data.

locals {
  # Messages start with it, because Terraform does not say in which call of a module a precondition failed.
  id = "${var.project}/${var.name}"

  children  = compact([for name in compact(var.children) : trimspace(name)])
  bad_order = [for name in compact(var.order) : name if !can(regex("^([\\w.][\\w.-]{0,252})?$", trimspace(name))) || contains(["all", "ungrouped"], lower(trimspace(name)))]
}

module "checks" {
  source = "../checks"

  declarations = {
    group = { kind = "group", vars = var.vars, groups = concat(trimspace(var.name) == "all" ? [] : [var.name], var.children) }
  }
}

resource "terraform_data" "group" {
  input = {
    kabang_resource = "group"
    name            = var.name
    project         = var.project
    environment     = var.environment
    children        = var.children
    vars            = var.vars
    order           = var.order
  }

  lifecycle {
    precondition {
      condition     = length(module.checks.bad.group.names) == 0
      error_message = "${local.id}: vars: ${jsonencode(module.checks.bad.group.names)}: ${module.checks.rule.names}"
    }
    precondition {
      condition     = length(module.checks.bad.group.settings) == 0
      error_message = "${local.id}: vars: ${jsonencode(module.checks.bad.group.settings)}: ${module.checks.rule.settings}"
    }
    precondition {
      condition     = length(module.checks.bad.group.contents) == 0
      error_message = "${local.id}: vars: ${jsonencode(module.checks.bad.group.contents)}: ${module.checks.rule.contents}"
    }
    precondition {
      condition     = length(module.checks.bad.group.groups) == 0
      error_message = "${local.id}: name and children: ${jsonencode(module.checks.bad.group.groups)}: ${module.checks.rule.groups}"
    }
    precondition {
      condition     = !contains(local.children, "ungrouped") && (length(local.children) == 0 || !contains(["all", "ungrouped"], trimspace(var.name)))
      error_message = "${local.id}: children: all and ungrouped take no children, and are no other group's."
    }
    precondition {
      condition     = length(local.bad_order) == 0
      error_message = "${local.id}: order: ${jsonencode(local.bad_order)}: an item must be a hostname."
    }
  }
}
