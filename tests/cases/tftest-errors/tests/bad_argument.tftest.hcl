run "bad_argument" {
  command = plan
  variables {
    size = "2"
  }
}
