variable "size" {
  type = number
}
module "inner" {
  source = "../module"
  size   = var.size
}
