terraform {
  source = "../module"
}
inputs = {
  login = "hunter2 "x
}
