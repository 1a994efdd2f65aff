run "unknown_id" {
  command = plan
  assert {
    condition     = terraform_data.pool.id != ""
    error_message = "No."
  }
}
