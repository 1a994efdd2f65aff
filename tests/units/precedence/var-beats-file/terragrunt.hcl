terraform {
  source = "../module"
  extra_arguments "more" {
    commands = ["plan"]
    arguments = ["-var", "size=1"]
  }
}
