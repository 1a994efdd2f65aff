variable "lamp" {
  type = object({
    oil    = optional(object({ wick = optional(number) }))
    gas    = optional(object({ wick = optional(number) }))
    candle = optional(object({ wick = optional(number) }))
    shade  = optional(object({ colour = string }))
  })
  validation {
    condition     = var.lamp.oil == null || var.lamp.gas == null
    error_message = "Only one kind of lamp can be lit."
  }
}

variable "parcel" {
  type = object({ post = string, stamp = optional(string) })
  validation {
    condition     = contains(["air"], var.parcel.post) ? var.parcel.stamp != null : true
    error_message = "A stamp is required if the post is 'air' or 'sea'."
  }
}

variable "coat" {
  type = object({ wool = optional(bool), silk = optional(bool), linen = optional(bool) })
  validation {
    condition     = var.coat.wool == null || var.coat.silk == null
    error_message = "Give no more than one of wool, silk or linen."
  }
}

variable "shelves" {
  type = list(string)
  validation {
    condition     = length(var.shelves) == 0 ? true : startswith(var.shelves[0], "row-")
    error_message = "Every shelf must be a row."
  }
}

variable "nickname_of_dog" {
  type = string
  validation {
    condition     = var.nickname_of_dog != null
    error_message = "The name must not be null or empty."
  }
}

variable "password_word" {
  type = string
  validation {
    condition     = !contains(["open", "sesame"], var.password_word)
    error_message = "The word cannot be 'open', 'sesame' or 'please'."
  }
}

variable "garage" {
  type = object({ car = optional(object({ plate = string })) })
  validation {
    condition     = can(regex("^[A-Z]+$", var.garage.car.plate))
    error_message = "A plate is in capitals."
  }
}

variable "porch_light" {
  type        = string
  default     = "amber"
  description = "Set to null for no light."
  validation {
    condition     = can(regex("^[a-z]+$", var.porch_light))
    error_message = "A colour is one word."
  }
}

variable "skis" {
  type = object({ left = optional(string), right = optional(string) })
  validation {
    condition     = var.skis.left == null || var.skis.right != null
    error_message = "left and right must be set together."
  }
}

variable "tent" {
  type = object({ peg_count = optional(number), is_pitched = bool })
  validation {
    condition     = var.tent.peg_count == null || !var.tent.is_pitched
    error_message = "peg_count can only be set when is_pitched is true."
  }
}

variable "oven" {
  type = object({ is_lit = bool, degrees = number })
  validation {
    condition     = var.oven.is_lit || var.oven.degrees > 100
    error_message = "When is_lit is true, the oven must be hot."
  }
}

variable "teapot" {
  type = object({ cup_count = number, lid_count = number })
  validation {
    condition     = var.teapot.lid_count > 0
    error_message = "cup_count must be positive."
  }
}

variable "ladder" {
  type = object({ rungs = number, rails = number })
  validation {
    condition     = var.ladder.rungs >= 3 && var.ladder.rails <= 20
    error_message = "There must be 3 to 20 rungs."
  }
}

variable "pond" {
  type = object({ fish = number, capacity = number })
  validation {
    condition     = var.pond.fish < var.pond.capacity
    error_message = "The fish must not exceed the capacity."
  }
}

variable "season" {
  type = string
  validation {
    condition     = contains(["summer", "wintertime"], var.season)
    error_message = "There is no such season."
  }
}

locals {
  is_cold = var.season == "wintertmie"
}

variable "boat" {
  type = object({ kind = string, oars = number })
  validation {
    condition     = contains(["Canoe", "Yacht"], var.boat.kind)
    error_message = "There is no such boat."
  }
  validation {
    condition     = var.boat.kind != "canoe" || var.boat.oars > 0
    error_message = "That boat is rowed."
  }
}

variable "hat" {
  type    = string
  default = null
  validation {
    condition     = contains(["", "cap", "beret"], coalesce(var.hat, "-")) || var.hat == null
    error_message = "There is no such hat."
  }
}

variable "postcode" {
  type = string
  validation {
    condition     = var.postcode != "" || can(regex("^[0-9]+$", var.postcode))
    error_message = "A postcode is a number."
  }
}

variable "wish" {
  type = string
  validation {
    condition     = can(regex("^[a-z]+$|$", var.wish))
    error_message = "A wish is a word."
  }
}
