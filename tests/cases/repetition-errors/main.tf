variable "names" { default = ["a"] }
resource "terraform_data" "this" {
  for_each = var.names
  lifecycle {
    precondition {
      condition     = each.key != ""
      error_message = "No."
    }
  }
}
