variables {
  names = ["a"]
  zones = ["b", "b"]
  port  = 80
  teams = { red = { lead = "a", extra = 1 } }
  size  = null
}

run "tuple" {
  command = plan
  assert {
    condition     = var.names == ["a"]
    error_message = "No."
  }
}

run "list" {
  command = plan
  assert {
    condition     = var.names == tolist(["a"])
    error_message = "No."
  }
}

run "repeats" {
  command = plan
  assert {
    condition     = length(var.zones) == 2
    error_message = "No."
  }
}

run "number" {
  command = plan
  assert {
    condition     = var.port == 80
    error_message = "No."
  }
}

run "text" {
  command = plan
  assert {
    condition     = var.port == "80"
    error_message = "No."
  }
}

run "keys" {
  command = plan
  assert {
    condition     = keys(var.teams) == keys(output.leads)
    error_message = "No."
  }
}

run "default_filled_in" {
  command = plan
  assert {
    condition     = var.teams.red.tier == "gold"
    error_message = "No."
  }
}

run "extra_kept" {
  command = plan
  assert {
    condition     = var.teams.red.extra == 1
    error_message = "No."
  }
}

run "null_kept" {
  command = plan
  assert {
    condition     = var.size == null
    error_message = "No."
  }
}

run "default_converted" {
  command = plan
  assert {
    condition     = var.unset == tolist(["a"])
    error_message = "No."
  }
}

run "optional_absent" {
  command = plan
  assert {
    condition     = var.teams.red.note == null
    error_message = "No."
  }
}
