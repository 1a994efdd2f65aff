variable "size" {
  validation {
    condition     = var.size > 0
    error_message = "No."
  }
}

variable "name" {
  validation {
    condition     = var.name == "x"
    error_message = "No."
  }
}

variable "zone" {
  default = ""
  validation {
    condition     = var.zone != ""
    error_message = "No."
  }
}
