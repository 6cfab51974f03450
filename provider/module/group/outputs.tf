output "name" {
  description = "The group's name, for `groups` and `children`."
  value       = var.name
}
