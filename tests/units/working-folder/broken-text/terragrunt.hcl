terraform {
  source = "../module"
}
generate "file" {
  path      = "more.tf"
  if_exists = "overwrite"
  contents  = "locals { other = var.missing }"
}
inputs = { size = 1 }
