terraform {
  source = "../module"
  extra_arguments "more" {
    commands = ["import"]
    arguments = ["-var=size=9"]
  }
}
inputs = { size = 1 }
