# Every construct of the language, laid out as `terraform fmt` would.

variable "network" {
  description = "Où le réseau est \"déployé\""
  type = object({
    name  = string
    zones = optional(list(string), [])
  })
  default = {
    name    = "main"
    "zones" = ["a", "b"] // the usual two
  }

  validation {
    condition     = can(regex("^[a-z]\\w{2,20}$", var.network.name)) && !false
    error_message = "Not allowed: ${var.network.name}, $${literal}."
  }

  validation {
    condition = (
      length(var.network.zones) > 0
      || provider::assert::null(var.network.name)
    )
    error_message = <<-EOT
      Choose a zone for ${upper(var.network.name)}:
      %{for index, zone in local.zones~}
        ${index}: ${zone}
      %{endfor~}
    EOT
  }
}

/* A comment
   over two lines. */
locals {
  zones = ["a", "b", "c"]
  ports = { for name, port in var.ports : name => port... if port % 2 == 0 }
  names = [
    for service in var.services :
    service.name != "" ? lower(service.name) : "unnamed"
  ]
  ids   = concat(var.servers[*].disks[0].id, var.servers.*.id, [var.list.0]...)
  ratio = -1.5e3 * (2 + 3) / 4 - 1
  label = "%{if var.on}on%{else}off%{endif}"
  tags = merge(var.tags, {
    (var.key) = null
    inner = {
      enabled = true
    }
  })
}

resource "terraform_data" "check" {
  input = <<JSON
{ "name": "${var.network.name}" }
JSON

  lifecycle {
    precondition {
      condition     = 1 <= 2
      error_message = "Never."
    }
  }
  empty {}
  short { value = 1 }
}

region = "north"
limits = {
  memory = 512
  disks  = [10, 20]
}
last = true
