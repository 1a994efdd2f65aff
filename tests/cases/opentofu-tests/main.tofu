variable "size" {
  default = 1
  validation {
    condition     = var.size > 0
    error_message = "No."
  }
}

output "size" {
  value = var.size
}
