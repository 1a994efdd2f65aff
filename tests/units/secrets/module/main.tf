variable "login" {
  type = string
  default = "a long enough default"
  sensitive = true
  validation {
    condition     = length(var.login) > 12
    error_message = "Not a good login."
  }
}
variable "region" {
  type = string
  default = "here"
  validation {
    condition     = var.region == "here"
    error_message = "Not a good region."
  }
}
