terraform {
  source = "../module"
}
inputs = { size = null }
