# Save as .github/workflows/tfcond.yml, and say in TFCOND_URL where tfcond's repository is.
name: tfcond

on: pull_request

permissions:
  contents: read

env:
  TFCOND_URL: https://example.com/tfcond.git
  TFCOND_REV: main # Better a tag or a commit: a cached build of a branch is not renewed.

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
      - run: tfcond check --format github
