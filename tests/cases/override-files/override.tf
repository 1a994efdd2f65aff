variable "size" {
  type    = string
  default = 9
}

locals {
  name = "late"
}

resource "terraform_data" "this" {
  input = "late"
}
