include "root" {
  path = find_in_parent_folders()
}
inputs = {
  zones = [
    "a",
    "west",
  ]
}
