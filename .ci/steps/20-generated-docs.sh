#!/usr/bin/env bash
# No text in a design makes rustdoc warn: the random designs' descriptions are made to try.
set -euo pipefail

RUSTDOCFLAGS="--deny warnings" cargo doc --locked --no-deps --document-private-items -p mcp-gen-generated-tests
