variable "size" {
  validation {
    condition     = var.size != 5
    error_message = "No."
  }
}

output "name" {
  value = "real"
}
