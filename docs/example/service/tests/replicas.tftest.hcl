variables {
  name         = "search"
  max_replicas = 5
}

run "accepts_the_limit" {
  command = plan

  variables {
    replicas = 5
  }
}

run "rejects_one_more" {
  command = plan

  variables {
    replicas = 6
  }

  expect_failures = [var.replicas]
}
