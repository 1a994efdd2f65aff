terraform {
  source = "../module"
  extra_arguments "more" {
    commands = ["plan"]
    optional_var_files = ["${get_terragrunt_dir()}/none.tfvars"]
  }
}
inputs = { size = 1 }
