run "count_comes_earlier_still" {
  command = plan
  variables {
    name   = "a"
    copies = -1
  }
  expect_failures = [terraform_data.counted]
}
