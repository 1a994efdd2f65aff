variable "zones" {
  type = list(string)
  default = ["a"]
  validation {
    condition     = alltrue([for zone in var.zones : length(zone) == 1])
    error_message = "Not a good zones."
  }
}
variable "replicas" {
  type = number
  default = 1
  validation {
    condition     = var.replicas < 5
    error_message = "Not a good replicas."
  }
}
