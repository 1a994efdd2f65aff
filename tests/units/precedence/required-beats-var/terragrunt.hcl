terraform {
  source = "../module"
  extra_arguments "more" {
    commands = ["plan"]
    arguments = ["-var=size=1"]
    required_var_files = [find_in_parent_folders("shared.tfvars")]
  }
}
