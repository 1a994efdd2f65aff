variable "id" {
  default = "a"
}

variable "ids" {
  default = { a = "a" }
}

resource "terraform_data" "one" {}

resource "terraform_data" "many" {
  for_each = var.ids
}

import {
  to = terraform_data.one
  id = var.id
}

import {
  for_each = var.ids
  to       = terraform_data.many[each.key]
  id       = upper(each.value)
}
