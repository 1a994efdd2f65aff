terraform {
  source = "../module"
}
inputs = { size = 9 }
