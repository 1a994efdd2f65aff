locals {
  loaded = "tofu"
}

variable "range" {
  default = "192.168.0.0/24"
  validation {
    condition     = cidrcontains("10.0.0.0/8", var.range)
    error_message = "No."
  }
  validation {
    condition     = urldecode("a%20b") == "a b" && var.range != ""
    error_message = "No."
  }
}

variable "on" { default = false }
resource "terraform_data" "off" {
  lifecycle {
    enabled = var.on
    precondition {
      condition     = var.on
      error_message = "No."
    }
  }
}

resource "terraform_data" "on" {
  lifecycle {
    enabled = !var.on
    precondition {
      condition     = terraform_data.off == null
      error_message = "No."
    }
    precondition {
      condition     = local.loaded == "tf"
      error_message = "No."
    }
  }
}
