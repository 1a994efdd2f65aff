terraform {
  source = "../module"
}
generate "file" {
  path      = "limits.tf"
  if_exists = "skip"
  contents  = "locals { most = 10 }"
}
inputs = { size = 9 }
