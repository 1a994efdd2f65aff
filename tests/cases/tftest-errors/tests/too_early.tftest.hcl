run "too_early" {
  variables {
    size = "0"
  }
  expect_failures = [terraform_data.pool]
}
