variable "a" {
  default = 1
  validation {
    condition     = var.a > 5
    error_message = var.a
  }
}

variable "b" {
  default = 1
  validation {
    condition     = var.b > 0
    error_message = [var.b]
  }
  validation {
    condition     = var.b > 5
    error_message = [var.b]
  }
}

variable "c" {
  default = 1
  validation {
    condition     = var.c > 5
    error_message = <<-EOT

      Two
      lines.
    EOT
  }
}

resource "terraform_data" "this" {
  lifecycle {
    precondition {
      condition     = var.a > 0
      error_message = [var.a]
    }
  }
}

resource "terraform_data" "null" {
  lifecycle {
    precondition {
      condition     = var.a > 0
      error_message = var.a > 0 ? null : "No."
    }
  }
}
