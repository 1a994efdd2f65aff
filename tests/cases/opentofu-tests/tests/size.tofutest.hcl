run "default" {
  command = plan
  assert {
    condition     = output.size == 1
    error_message = "No."
  }
}

run "refused" {
  command = plan
  variables {
    size = 0
  }
  expect_failures = [var.size]
}

run "wrong" {
  command = plan
  assert {
    condition     = output.size == 2
    error_message = "No."
  }
}
