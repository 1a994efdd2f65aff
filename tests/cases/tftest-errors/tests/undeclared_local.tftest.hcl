run "undeclared_local" {
  command = plan
  assert {
    condition     = local.size == 1
    error_message = "No."
  }
}
