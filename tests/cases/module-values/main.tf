module "typed" {
  source = "./typed"
  count  = 1
}

module "untyped" {
  source   = "./untyped"
  for_each = { a = 1 }
}

resource "terraform_data" "empty" {}

resource "terraform_data" "pair" {
  input = { a = 1, b = 2 }
}

check "types" {
  assert {
    condition     = module.typed == [{ size = 1 }]
    error_message = "Typed outputs make a list."
  }
  assert {
    condition     = module.untyped == { a = { size = 1 } }
    error_message = "Untyped outputs make an object."
  }
  assert {
    condition     = terraform_data.empty.output == null
    error_message = "No input gives no output."
  }
  assert {
    condition     = length(terraform_data.pair.output) == 1
    error_message = "The output has the type of the input."
  }
}
