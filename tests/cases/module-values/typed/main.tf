output "size" {
  type  = number
  value = 1
}
