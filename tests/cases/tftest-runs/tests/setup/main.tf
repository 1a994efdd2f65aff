output "size" {
  value = length(path.module)
}
