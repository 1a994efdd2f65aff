# Guards that hold from Terraform 1.12, in a module that promises less.

terraform {
  required_version = ">= 1.9"
}

variable "disk" {
  type    = object({ size = optional(number) })
  default = null

  validation {
    condition     = var.disk == null || var.disk.size == null || var.disk.size >= 10
    error_message = "A disk has 10 GB or more."
  }
}

variable "ports" {
  type     = list(number)
  default  = [80]
  nullable = false

  validation {
    condition     = length(var.ports) > 0 && var.ports[0] == 80
    error_message = "Port 80 comes first."
  }
}
