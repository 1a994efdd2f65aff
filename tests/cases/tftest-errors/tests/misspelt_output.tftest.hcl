run "misspelt_output" {
  command = plan
  assert {
    condition     = output.sise == 1
    error_message = "No."
  }
}
