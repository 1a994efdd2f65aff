locals {
  most = tonumber(trimspace(file("${path.module}/most.txt")))
}
