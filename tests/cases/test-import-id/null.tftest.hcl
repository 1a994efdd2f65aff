run "null" {
  command = plan
  variables {
    id = null
  }
}
