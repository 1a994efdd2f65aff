terraform {
  source = "../module"
}
inputs = { region = "there", login = "opensesame, please" }
