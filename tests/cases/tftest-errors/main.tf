variable "size" {
  default = "1"
}

resource "terraform_data" "pool" {
  input = tonumber(var.size)
  lifecycle {
    precondition {
      condition     = var.size != "0"
      error_message = "The pool is empty."
    }
  }
}

resource "terraform_data" "unread" {
  input = range(var.size == "2" ? null : 1)
}

output "size" {
  value = terraform_data.pool.output
}
