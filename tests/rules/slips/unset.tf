variable "shelf" {
  type    = string
  default = null
  validation {
    condition     = can(regex("^row-[0-9]+$", var.shelf))
    error_message = "A shelf looks like row-3."
  }
}

variable "desk" {
  type = object({ wood = optional(string, "pine") })
  validation {
    condition     = contains(["oak", "ash"], var.desk.wood)
    error_message = "No such wood."
  }
}

variable "booking" {
  type     = string
  default  = ""
  nullable = false
}

variable "walk_in" {
  type    = bool
  default = true
  validation {
    condition     = var.booking == null || !var.walk_in
    error_message = "With a booking, walk_in must be false."
  }
}

variable "pets" {
  type    = list(string)
  default = []
}

variable "has_kennel" {
  type     = bool
  nullable = false
  validation {
    condition     = var.has_kennel ? var.pets != null : true
    error_message = "A kennel is for pets."
  }
}
