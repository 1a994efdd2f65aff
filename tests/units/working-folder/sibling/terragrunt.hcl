terraform {
  source = "..//caller"
}
inputs = {
  size = 9
}
