terraform {
  source = "../module"
}
inputs = { text = ["<", 1.50] }
