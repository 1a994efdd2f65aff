module "net" {
  source   = "./net"
  for_each = { a = 2, b = 5 }
  zones    = each.value
}

module "first" {
  source = "./net/subnet"
  index  = module.second.fixed
}

module "second" {
  source = "./net/subnet"
  index  = module.first.next
}

output "total" {
  value = 0
  precondition {
    condition     = sum([for net in module.net : length(net.ranges)]) <= 6
    error_message = "No."
  }
  precondition {
    condition     = module.net["a"].ranges == tolist(["10.0.0.0/24", "10.0.1.0/24"])
    error_message = "No."
  }
  precondition {
    condition     = module.net["a"].path == "net/subnet"
    error_message = "No."
  }
}
