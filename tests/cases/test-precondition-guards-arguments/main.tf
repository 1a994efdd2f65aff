variable "name" {
  type    = string
  default = null
}

variable "label" {
  type    = string
  default = "a"
}

resource "terraform_data" "named" {
  input = upper(var.name)
  lifecycle {
    precondition {
      condition     = var.name != null
      error_message = "Give a name."
    }
  }
}

resource "terraform_data" "labelled" {
  input = upper(var.label)
  lifecycle {
    postcondition {
      condition     = var.label != null
      error_message = "Give a label."
    }
  }
}

variable "copies" {
  type    = number
  default = 0
}

resource "terraform_data" "counted" {
  count = var.copies
  lifecycle {
    precondition {
      condition     = var.copies >= 0
      error_message = "Too few."
    }
  }
}
