terraform {
  source = "../../module"
}
inputs = {
  team = "core"
  unit = path_relative_to_include()
}
