variable "zones" { type = number }
module "subnet" {
  source = "./subnet"
  count  = var.zones
  index  = count.index
}

output "ranges" {
  value = module.subnet[*].range
  type  = list(string)
}

output "path" {
  value = module.subnet[0].path
}
