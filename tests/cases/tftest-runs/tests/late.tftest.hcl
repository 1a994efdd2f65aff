run "fails_in_apply" {
  variables {
    size = 7
  }
}
