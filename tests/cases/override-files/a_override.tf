variable "size" { default = 7 }
