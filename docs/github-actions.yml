# Save as .github/workflows/tfcond.yml, and fill in which tfcond to build.
name: tfcond

on: pull_request

permissions:
  contents: read

env:
  TFCOND_URL: URL
  TFCOND_REV: COMMIT # Its full hash.

jobs:
  check:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - id: cache
        uses: actions/cache@v4
        with:
          path: ~/.cargo/bin/tfcond
          key: tfcond-${{ runner.os }}-${{ runner.arch }}-${{ env.TFCOND_REV }}
      - if: steps.cache.outputs.cache-hit != 'true'
        run: cargo install --locked --git "$TFCOND_URL" --rev "$TFCOND_REV" tfcond
      - uses: hashicorp/setup-terraform@v3 # It downloads the modules. OpenTofu serves as well.
        with:
          terraform_wrapper: false
      - uses: actions/cache@v4
        with:
          path: ~/.cache/tfcond
          key: tfcond-modules-${{ hashFiles('**/*.tf', '**/*.tofu') }}
          restore-keys: tfcond-modules-
      - run: tfcond fetch && tfcond check --format github
