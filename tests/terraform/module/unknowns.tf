terraform {
  required_providers {
    terraform = { source = "terraform.io/builtin/terraform" }
  }
}

# A plan knows nothing of these but their types.
locals {
  d = jsondecode(timestamp())
  s = convert(local.d, string)
  n = convert(local.d, number)
  b = convert(local.d, bool)
  l = convert(local.d, list(string))
  m = convert(local.d, map(string))
  t = convert(local.d, set(string))
  o = convert(local.d, object({ a = string, b = list(number) }))
  p = convert(local.d, tuple([string, number]))
}
