variable "size" {
  type = number
}
output "size" {
  value = var.size
  precondition {
    condition     = var.size <= local.most
    error_message = "Too large."
  }
}
