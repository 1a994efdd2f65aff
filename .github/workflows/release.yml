# A tag such as v0.1.0 drafts a release. A run by hand only builds its files.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { runner: ubuntu-22.04, platform: linux-x64 }
          - { runner: ubuntu-22.04-arm, platform: linux-arm64 }
          - { runner: macos-15-intel, platform: darwin-x64 }
          - { runner: macos-15, platform: darwin-arm64 }
          - { runner: windows-2025, platform: win32-x64, suffix: .exe }
          - { runner: windows-11-arm, platform: win32-arm64, suffix: .exe }
    runs-on: ${{ matrix.runner }}
    env:
      PLATFORM: ${{ matrix.platform }}
      PROGRAM: tfcond${{ matrix.suffix }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 24
      - run: rustup update stable --no-self-update && rustup default stable
      - name: Do without the Visual C++ Redistributable
        if: runner.os == 'Windows'
        run: echo "RUSTFLAGS=-C target-feature=+crt-static" >>"$GITHUB_ENV"
      - run: .ci/archive
      - name: Try the archive
        run: |
          if [[ $RUNNER_OS == Windows ]]; then 7z x dist/*.zip; else tar -xzf dist/*.tar.gz; fi
          mv tfcond-*/ unpacked
          status=0
          "unpacked/bin/$PROGRAM" check unpacked/docs/example || status=$?
          test "$status" = 1
      - name: Compare the tag with the version
        if: github.ref_type == 'tag'
        run: test "$("unpacked/bin/$PROGRAM" --version)" = "tfcond ${GITHUB_REF_NAME#v}"
      - name: Build the VS Code extension
        working-directory: editors/vscode
        run: |
          npm ci --ignore-scripts
          npm run package -- "../../unpacked/bin/$PROGRAM" --notices ../../unpacked/notices \
            --target "$PLATFORM" --out "../../dist/tfcond-$PLATFORM.vsix"
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.platform }}
          path: |
            dist/*.tar.gz
            dist/*.zip
            dist/*.sha256
            dist/*.vsix

  draft:
    if: github.ref_type == 'tag'
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          path: dist
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" dist/* --draft --verify-tag --generate-notes
        env:
          GH_REPO: ${{ github.repository }}
          GH_TOKEN: ${{ github.token }}
