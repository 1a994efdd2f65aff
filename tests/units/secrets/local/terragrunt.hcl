terraform {
  source = "../module"
}
locals {
  word = "swordfish"
}
inputs = {
  login = local.word
}
