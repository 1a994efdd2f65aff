# An edit to one file, or its deletion, can break a rule in any module that reads it, and a module
# can read a file of any name. So both hooks check everything, on every commit.
- id: tfcond
  name: tfcond
  description: Judge Terraform's validations, preconditions, postconditions and assertions.
  language: python
  entry: tfcond check
  pass_filenames: false
  always_run: true

- id: tfcond-system
  name: tfcond
  description: The same, with the tfcond that is on PATH.
  language: system
  entry: tfcond check
  pass_filenames: false
  always_run: true
