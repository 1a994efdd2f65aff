# Sound rules, for which the generated tests must pass.

terraform {
  required_version = ">= 1.12"
}

locals {
  zones = ["a", "b", "c"]
}

variable "name" {
  type     = string
  nullable = false

  validation {
    condition     = can(regex("^net-[0-9a-f]{4}-(east|west)$", var.name))
    error_message = "${jsonencode(var.name)} is not a network name."
  }
}

variable "range" {
  type     = string
  nullable = false

  validation {
    condition     = can(cidrhost(var.range, 0))
    error_message = "The range must be in CIDR notation."
  }
  validation {
    condition     = try(tonumber(split("/", var.range)[1]) <= 24, true)
    error_message = "The range must be a /24 or larger."
  }
}

variable "least_nodes" {
  type     = number
  default  = 1
  nullable = false

  validation {
    condition     = var.least_nodes >= 1 && floor(var.least_nodes) == var.least_nodes
    error_message = format("%v is no count.", var.least_nodes)
  }
}

variable "most_nodes" {
  type    = number
  default = null

  validation {
    condition     = var.most_nodes == null || var.most_nodes >= var.least_nodes
    error_message = <<-TEXT
      The most must not be below the least,
      which is ${var.least_nodes}.
    TEXT
  }
}

variable "subnets" {
  type = map(object({
    zone = string
    logs = optional(object({ days = optional(number, 7), sink = optional(string) }))
  }))
  default = {}

  validation {
    condition     = alltrue([for subnet in var.subnets : contains(local.zones, subnet.zone)])
    error_message = "The zones are ${join(", ", local.zones)}."
  }
  validation {
    condition     = alltrue([for name, _ in var.subnets : length(name) <= 8 && lower(name) == name])
    error_message = "Not all of ${join(", ", keys(var.subnets))} are short and in lower case."
  }
  validation {
    condition     = alltrue([for subnet in values(var.subnets) : try(subnet.logs.days, 1) < 31])
    error_message = "Logs are kept for a month at most."
  }
}

variable "token" {
  type      = string
  default   = null
  sensitive = true

  validation {
    condition     = var.token == null ? true : length(var.token) >= 12
    error_message = "The token is too short."
  }
}

resource "terraform_data" "gateway" {
  input = cidrhost(var.range, 1)

  lifecycle {
    precondition {
      condition     = length(var.subnets) <= 4
      error_message = "One gateway serves four subnets."
    }
  }
}
