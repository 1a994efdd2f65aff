terraform {
  source = "../module"
  extra_arguments "more" {
    commands = ["plan"]
    env_vars = { TF_VAR_size = "1" }
  }
}
inputs = { size = 9 }
