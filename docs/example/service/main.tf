variable "name" {
  type = string
}

variable "max_replicas" {
  type = number
}

variable "replicas" {
  type = number

  validation {
    condition     = var.replicas <= var.max_replicas
    error_message = "${var.name} asks for too many replicas."
  }
}
