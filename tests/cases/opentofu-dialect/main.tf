locals {
  loaded = "tf"
}
