output "id" {
  description = "The application's id: `project/service/application`."
  value       = local.id
}
