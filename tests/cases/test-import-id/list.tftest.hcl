run "list" {
  command = plan
  variables {
    id = ["a"]
  }
}
