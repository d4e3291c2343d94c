# A tag such as v0.1.0 makes a draft release with the downloads. A run by hand only keeps them as an artifact.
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
      matrix:
        # A Linux library needs the glibc that it was built with, so the oldest Ubuntu serves most players.
        os: [ubuntu-22.04, windows-2022, macos-15]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 120
    steps:
      - name: Keep the line endings, so that the zips can be joined
        run: git config --global core.autocrlf false
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - name: Install Rust
        run: |
          rustup toolchain install stable --profile minimal --no-self-update
          rustup default stable
      - if: runner.os == 'macOS'
        run: rustup target add aarch64-apple-darwin x86_64-apple-darwin
      - name: Check the pinned hashes on this platform
        run: cargo run --locked --release -p statblock-determinism --example scene | diff - crates/statblock-determinism/pinned-hash
      - run: python release/package.py
      - name: Run the packaged program
        run: |
          unzip -q target/downloads/statblock-program-*.zip -d target/unzipped
          target/unzipped/statblock/statblock run examples/gym.scenario
      - uses: actions/upload-artifact@v4
        with:
          name: part-${{ matrix.os }}
          path: target/downloads
          if-no-files-found: error

  release:
    needs: build
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v5
        with:
          pattern: part-*
          merge-multiple: true
          path: target/downloads
      - run: python3 release/package.py --join
      - uses: actions/upload-artifact@v4
        with:
          name: downloads
          path: target/downloads
      - name: Draft the release
        if: github.ref_type == 'tag'
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          if [[ ! -e target/downloads/statblock-godot-${GITHUB_REF_NAME#v}.zip ]]; then
            echo "error: the tag $GITHUB_REF_NAME is not the version in Cargo.toml" >&2
            exit 1
          fi
          gh release create "$GITHUB_REF_NAME" target/downloads/*.zip --draft --verify-tag --generate-notes
