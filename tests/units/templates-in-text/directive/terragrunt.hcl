terraform {
  source = "../module"
}
inputs = { list = ["%%{x}"] }
