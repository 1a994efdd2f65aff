# An edit to one file, or its deletion, can break a rule in any module that reads it, and a module
# can read a file of any name. So the hooks cover everything, on every commit.
- id: tfcond-fetch
  name: tfcond fetch
  description: Download the remote modules, so that the tfcond hook can judge them.
  language: python
  entry: tfcond fetch
  pass_filenames: false
  always_run: true

- id: tfcond
  name: tfcond
  description: Judge Terraform's validations, preconditions, postconditions and assertions.
  language: python
  entry: tfcond check
  pass_filenames: false
  always_run: true

- id: tfcond-fetch-system
  name: tfcond fetch
  description: As tfcond-fetch, with the tfcond that is on PATH.
  language: system
  entry: tfcond fetch
  pass_filenames: false
  always_run: true

- id: tfcond-system
  name: tfcond
  description: As tfcond, with the tfcond that is on PATH.
  language: system
  entry: tfcond check
  pass_filenames: false
  always_run: true
