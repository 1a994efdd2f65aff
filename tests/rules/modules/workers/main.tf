# Each rule crashes on some plausible input, unless its message says otherwise.

variable "workers" {
  type = map(object({
    size   = optional(string)
    tuning = optional(object({ limits = optional(map(string)), idle = optional(bool) }))
  }))
  default = {}

  validation {
    condition     = alltrue([for worker in var.workers : contains(["small", "large"], worker.size)])
    error_message = "The size may be left out."
  }
  validation {
    condition = alltrue([
      for worker in var.workers : worker.tuning == null ? true : length(keys(lookup(worker.tuning, "limits", {}))) < 3
    ])
    error_message = "lookup gives the null of an omitted attribute."
  }
}

variable "endpoint" {
  type    = string
  default = "host:80"

  validation {
    condition     = tonumber(split(":", var.endpoint)[1]) < 1024
    error_message = "There may be no colon."
  }
}

variable "weights" {
  type    = list(number)
  default = [100]

  validation {
    condition     = sum(var.weights) == 100
    error_message = "An empty list has no sum."
  }
}

variable "alias" {
  type    = string
  default = "main"

  validation {
    condition     = var.alias == null ? true : length(var.alias) < 9
    error_message = "The message cannot hold a null ${var.alias}."
  }
}

variable "password" {
  type      = string
  default   = "long enough"
  sensitive = true

  validation {
    condition     = length(var.password) > 8
    error_message = "Terraform will not show ${var.password}."
  }
}

variable "tier" {
  type    = string
  default = "free"

  validation {
    condition     = contains(["free", "paid"], var.tier)
    error_message = "Sound: only a null that nothing invites crashes it."
  }
}

locals {
  quotas = { free = 1, paid = 10 }
}

resource "terraform_data" "worker" {
  for_each = var.workers

  lifecycle {
    precondition {
      condition     = each.value.tuning.idle != true
      error_message = "The tuning may be left out."
    }
    precondition {
      condition     = length(var.workers) <= local.quotas[var.tier]
      error_message = "Sound: the tier's validation comes first."
    }
  }
}

check "first_weight" {
  assert {
    condition     = var.weights[1] > 0
    error_message = "There may be only one weight."
  }
}
