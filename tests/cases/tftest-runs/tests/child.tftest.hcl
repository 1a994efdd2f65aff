run "child_fails" {
  command = plan
  variables {
    size = 5
  }
}
