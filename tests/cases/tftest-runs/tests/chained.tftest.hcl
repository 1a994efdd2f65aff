variables {
  extra = 3
}

run "setup" {
  module {
    source = "./tests/setup"
  }
}

run "reads_setup" {
  command = plan
  variables {
    size = run.setup.size + var.extra
  }
  assert {
    condition     = output.double == 28
    error_message = "No."
  }
}

run "wrong" {
  command = plan
  assert {
    condition     = output.double == var.extra
    error_message = "No."
  }
}

run "goes_on" {
  assert {
    condition     = terraform_data.this.output == 1
    error_message = "No."
  }
}
