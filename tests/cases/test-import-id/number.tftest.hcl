run "number" {
  command = plan
  variables {
    id = 3
  }
}
