variable "seating" {
  type    = string
  default = "indoor"
  validation {
    condition     = can(regex("indoor|outdoor", var.seating))
    error_message = "Seating is 'indoor' or 'outdoor'."
  }
}

variable "slug" {
  type = string
  validation {
    condition     = can(regex("^[a-z]?[a-z0-9-]{0,8}[a-z0-9]?$", var.slug))
    error_message = "A slug starts with a letter and ends with a letter or a digit."
  }
}

variable "size" {
  type = string
  validation {
    condition     = can(regex("^$|[0-9]+G$", var.size))
    error_message = "Give a size such as 4G."
  }
}

variable "account" {
  type = string
  validation {
    condition     = can(regex("[0-9]{12}", var.account))
    error_message = "That is no account."
  }
}

variable "word" {
  type = string
  validation {
    condition     = can(regex("^[A-z]+$", var.word))
    error_message = "That is no word."
  }
}

variable "stage" {
  type = string
  validation {
    condition     = can(regex("^[dev|prod]+$", var.stage))
    error_message = "That is no stage."
  }
}

variable "cluster" {
  type = string
  validation {
    condition     = can(regex("^[a-z1-9-]+$", var.cluster))
    error_message = "Use only lowercase letters, digits and hyphens."
  }
}

variable "label" {
  type = string
  validation {
    condition     = can(regex("^[a-z0-9-]+$", var.label))
    error_message = "A label cannot start or end with a hyphen."
  }
}

variable "image" {
  type = string
  validation {
    condition     = can(regex("ami-", var.image))
    error_message = "The image must start with 'ami-'."
  }
}
