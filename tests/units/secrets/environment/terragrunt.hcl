terraform {
  source = "../module"
}
inputs = {
  region = get_env("REGION_OF_TEST")
}
