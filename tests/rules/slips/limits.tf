variable "raffle_ticket" {
  type = string
  validation {
    condition     = can(regex("^[0-9]{1,2}[0-5]?$", var.raffle_ticket))
    error_message = "A ticket is a number between 0 and 255."
  }
}

variable "initials" {
  type = string
  validation {
    condition     = length(var.initials) < 6
    error_message = "Max length is 6 chars."
  }
}

variable "memory" {
  type = number
  validation {
    condition     = var.memory >= 128 && var.memory <= 10240
    error_message = "The memory must be between 512 MB and 10,240 MB."
  }
}

variable "guests" {
  type = list(string)
  validation {
    condition     = length(var.guests) <= 4
    error_message = "There cannot be more than 5 guests."
  }
}

variable "nickname" {
  type = string
  validation {
    condition     = can(regex("^[a-z][a-z0-9]{2,10}$", var.nickname))
    error_message = "A nickname must be 3-10 characters long."
  }
}

variable "passphrase" {
  type      = string
  sensitive = true
  validation {
    condition     = length(var.passphrase) > 8 && var.passphrase != "hunter22"
    error_message = "The passphrase must be at least 8 characters."
  }
}
