run "crash" {
  command = plan
  variables {
    ids = { a = null }
  }
}
