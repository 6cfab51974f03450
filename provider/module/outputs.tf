output "id" {
  description = "The application's id: `project/service/application`."
  value       = "${var.project}/${var.service}/${var.application}"
}
