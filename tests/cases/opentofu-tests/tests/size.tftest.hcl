run "shadowed" {
  command = plan
  assert {
    condition     = output.size == 9
    error_message = "No."
  }
}
