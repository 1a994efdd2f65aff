run "module" {
  command = plan
  variables {
    size = 5
  }
  override_module {
    target  = module.pool
    outputs = { name = "fake" }
  }
  assert {
    condition     = output.name == "fake"
    error_message = "No."
  }
}

run "resource" {
  override_resource {
    target = terraform_data.this
    values = { id = "fixed" }
  }
  assert {
    condition     = terraform_data.this.id == "fixed"
    error_message = "No."
  }
}
