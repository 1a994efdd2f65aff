variable "size" {
  default = 1
  validation {
    condition     = var.size > 0
    error_message = "No."
  }
}

resource "terraform_data" "this" {
  input = var.size
}

resource "terraform_data" "late" {
  count = var.size == 7 ? 1 : 0
  input = var.size
  lifecycle {
    postcondition {
      condition     = self.output != 7
      error_message = "No."
    }
  }
}

module "pool" {
  source = "./pool"
  size   = var.size
}

output "double" {
  value = var.size * 2
}

output "name" {
  value = module.pool.name
}
