variable "names" {
  type = list(string)
}

variable "zones" {
  type = set(string)
}

variable "port" {
  type = string
}

variable "teams" {
  type = map(object({ lead = string, tier = optional(string, "gold"), note = optional(string) }))
}

variable "size" {
  type     = number
  default  = 1
  nullable = false
}

variable "unset" {
  type    = list(string)
  default = ["a"]
}

output "leads" {
  value = { for name, team in var.teams : name => team.lead }
}
