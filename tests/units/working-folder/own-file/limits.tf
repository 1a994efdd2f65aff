locals {
  most = 10
}
