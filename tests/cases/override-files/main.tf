variable "size" {
  default = 1
  validation {
    condition     = var.size > 5
    error_message = "No."
  }
  validation {
    condition     = var.size == "9"
    error_message = "No."
  }
}

locals {
  name = "base"
}

resource "terraform_data" "this" {
  input = 1
  lifecycle {
    postcondition {
      condition     = self.input == local.name
      error_message = "No."
    }
  }
}
