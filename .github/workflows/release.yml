# A tag such as v0.1.0 makes a release, with an archive for each platform and the notes from CHANGELOG.md.
name: Release

on:
  push:
    tags: ["v[0-9]+.*"]

permissions:
  contents: write

jobs:
  release:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: taiki-e/create-gh-release-action@v1
        with:
          changelog: CHANGELOG.md
          token: ${{ secrets.GITHUB_TOKEN }}
      - name: Write the manual pages and completions
        run: |
          cargo run --locked -- man --into extras/man
          mkdir extras/completions
          cargo run --locked -- completions bash > extras/completions/rewarm.bash
          cargo run --locked -- completions fish > extras/completions/rewarm.fish
          cargo run --locked -- completions zsh > extras/completions/_rewarm
          cargo run --locked -- completions powershell > extras/completions/_rewarm.ps1
      - uses: actions/upload-artifact@v4
        with:
          name: extras
          path: extras

  archive:
    needs: release
    strategy:
      fail-fast: false
      matrix:
        include:
          - { target: x86_64-unknown-linux-gnu, os: ubuntu-22.04 }
          - { target: aarch64-unknown-linux-gnu, os: ubuntu-22.04-arm }
          - { target: universal-apple-darwin, os: macos-latest }
          - { target: x86_64-pc-windows-msvc, os: windows-latest }
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          name: extras
      - run: cat crates/*/data/NOTICE > NOTICE
        shell: bash
      - uses: taiki-e/upload-rust-binary-action@v1
        with:
          bin: rewarm
          target: ${{ matrix.target }}
          locked: true
          include: LICENSE,README.md,CHANGELOG.md,NOTICE,man,completions
          checksum: sha256
          token: ${{ secrets.GITHUB_TOKEN }}
