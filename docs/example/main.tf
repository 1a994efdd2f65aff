variable "stage" {
  type    = string
  default = "dev"

  validation {
    condition     = contains(keys(local.max_replicas), var.stage)
    error_message = "The stage must be ${join(" or ", keys(local.max_replicas))}."
  }
}

locals {
  max_replicas = { dev = 5, production = 20 }
  services     = yamldecode(file("${path.module}/services.yaml"))
}

module "service" {
  source   = "./service"
  for_each = local.services

  name         = each.key
  replicas     = each.value.replicas
  max_replicas = local.max_replicas[var.stage]
}
