terraform {
  source = "../module"
}
generate "values" {
  path      = "z.auto.tfvars"
  if_exists = "overwrite"
  contents  = "size = 9"
}
inputs = { size = 1 }
