run "unknown_output" {
  command = plan
  assert {
    condition     = output.size == 1
    error_message = "No."
  }
}
