variable "size" {
  type = number
  validation {
    condition     = var.size == 1
    error_message = "Not a good size."
  }
}
