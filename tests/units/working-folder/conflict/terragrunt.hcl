terraform {
  source = "../module"
}
generate "file" {
  path      = "limits.tf"
  if_exists = "overwrite_terragrunt"
  contents  = "locals { most = 10 }"
}
inputs = { size = 1 }
