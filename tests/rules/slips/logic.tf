variable "front_lock" {
  type    = string
  default = null
}

variable "back_lock" {
  type    = string
  default = null
  validation {
    condition     = anytrue([var.back_lock == null, can(regex("^lock-", var.front_lock))])
    error_message = "The back lock's name starts with lock-."
  }
}

variable "side_lock" {
  type = string
  validation {
    condition     = length(var.side_lock) < 9
    error_message = "var.front_lock is too long."
  }
}

variable "vessel" {
  type     = string
  nullable = false
}

variable "sail" {
  type    = object({ area = number })
  default = null
  validation {
    condition     = startswith(var.vessel, "yacht") && var.sail != null
    error_message = "A yacht needs a sail."
  }
}

variable "alarm" {
  type = object({ enabled = bool, phone = optional(string) })
  validation {
    condition     = var.alarm.enabled && var.alarm.phone != null
    error_message = "When the alarm is enabled, a phone must be set."
  }
}

variable "heating" {
  type = object({ enabled = bool, boiler = optional(string) })
  validation {
    condition     = var.heating.enabled || var.heating.boiler != null
    error_message = "A boiler is required when enabled is true."
  }
}

variable "payment" {
  type = object({ card = optional(string), cash = optional(number) })
  validation {
    condition     = var.payment.card != null || var.payment.cash != null
    error_message = "Exactly one of card or cash must be set."
  }
}
