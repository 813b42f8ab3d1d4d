name: Release

on:
  push:
    tags: ['v[0-9]*']

permissions:
  contents: write

jobs:
  # A draft, so that a person publishes it once every binary is there.
  draft:
    runs-on: ubuntu-latest
    steps:
      - run: gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --draft --generate-notes --verify-tag
        env:
          GH_TOKEN: ${{ github.token }}

  binaries:
    needs: draft
    strategy:
      fail-fast: false
      matrix:
        include:
          - {target: x86_64-unknown-linux-gnu, runner: ubuntu-24.04}
          - {target: aarch64-unknown-linux-gnu, runner: ubuntu-24.04-arm}
          - {target: aarch64-apple-darwin, runner: macos-latest}
          - {target: x86_64-apple-darwin, runner: macos-latest}
          - {target: x86_64-pc-windows-msvc, runner: windows-latest}
    runs-on: ${{ matrix.runner }}
    env:
      # What the crates of `mcp-gen new` will depend on, since the runner's checkout will be gone.
      MCP_GEN_GIT_URL: ${{ github.server_url }}/${{ github.repository }}
      MCP_GEN_GIT_COMMIT: ${{ github.sha }}
    steps:
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v4
      - uses: taiki-e/upload-rust-binary-action@v1
        with:
          bin: mcp-gen
          manifest-path: cli/Cargo.toml
          target: ${{ matrix.target }}
          build-tool: cargo
          locked: true
          include: LICENSE
          checksum: sha256
          token: ${{ github.token }}
