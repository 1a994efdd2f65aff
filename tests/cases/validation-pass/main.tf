variable "cache" {
  type    = object({ ttl = number })
  default = null
  validation {
    condition     = var.cache == null || var.cache.tll > 0
    error_message = "No."
  }
  validation {
    condition     = var.cache == null ? true : var.cache.tll > 0
    error_message = "No."
  }
}

variable "names" {
  type    = list(string)
  default = []
}

resource "terraform_data" "none" {
  count = 0
  lifecycle {
    precondition {
      condition     = var.names.first != ""
      error_message = "No."
    }
    precondition {
      condition     = length(var.names) > 0
      error_message = "No."
    }
  }
}

locals {
  size = -1
}

module "none" {
  source   = "./pool"
  for_each = toset(var.names)
  size     = local.size
  name     = each.key
}
