run "known_input" {
  command = plan
  assert {
    condition     = terraform_data.pool.input == 1
    error_message = "No."
  }
}
