variable "index" {
  validation {
    condition     = var.index < 4
    error_message = "Subnet ${var.index} is one too many."
  }
}

output "range" {
  value = cidrsubnet("10.0.0.0/16", 8, var.index)
}

output "path" {
  value = path.module
}

output "fixed" {
  value = 1
}

output "next" {
  value = var.index + 1
}
