run "precondition_comes_first" {
  command         = plan
  expect_failures = [terraform_data.named]
}

run "postcondition_comes_too_late" {
  command = plan
  variables {
    name  = "a"
    label = null
  }
  expect_failures = [terraform_data.labelled]
}
