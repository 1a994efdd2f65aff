- id: tfcond
  name: tfcond
  description: Judge Terraform's validations, preconditions, postconditions and assertions.
  language: system
  entry: tfcond check
  # An edit to one file, or its deletion, can break a rule in any module that reads it.
  pass_filenames: false
  files: (\.(tf|tofu|tfvars|hcl|json|ya?ml)|(^|/)tfcond\.toml)$
