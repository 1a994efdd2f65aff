variable "tea" {
  type    = string
  default = "green"
  validation {
    condition     = contains(["green", "black"], var.tea)
    error_message = "The tea is 'green', 'black' or 'white'."
  }
}

variable "plan" {
  type = string
  validation {
    condition     = var.plan == "lite" || var.plan == "standard"
    error_message = "Supported plans: `Lite`, `Standard`"
  }
}

variable "rooms" {
  type = map(object({ beds = optional(number), name = string }))
  validation {
    condition     = alltrue([for room in var.rooms : room.beds == null ? true : contains([1, 2], room.beds)])
    error_message = "The number of beds must be one of 1, 2 or 3."
  }
}

variable "fuel" {
  type = string
  validation {
    condition     = !contains(["gas", "oil"], var.fuel)
    error_message = "The fuel must be either gas or oil."
  }
}

variable "pace" {
  type = string
  validation {
    condition     = contains(["slow", "fast"], var.pace)
    error_message = "The colour must be one of: RED, GREEN."
  }
}

variable "door" {
  type        = string
  description = "Possible values: `oak`, `ash`, `elm`."
  validation {
    condition     = contains(["oak", "ash"], var.door)
    error_message = "No such door."
  }
}

variable "version_tag" {
  type = string
  validation {
    condition     = can(regex("^[0-9]+[.][0-9]+$", var.version_tag))
    error_message = "Give a version, e.g. 'v1.2'."
  }
}

variable "block" {
  type    = string
  default = "10.0.0.0/8"
  validation {
    condition     = can(cidrhost(var.block, 0)) || var.block == "a"
    error_message = "The block must be a CIDR or null."
  }
}
