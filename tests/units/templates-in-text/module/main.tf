variable "list" {
  type = list(string)
  default = ["$${x}"]
  validation {
    condition     = var.list[0] == "$${x}"
    error_message = "Not a good list."
  }
}
variable "text" {
  type = string
  default = ""
  validation {
    condition     = var.text == "" || var.text == "[\"\\u003c\",1.5]"
    error_message = "Not a good text."
  }
}
