name: CI
on:
  push:
    branches: [main]
  pull_request:
permissions:
  contents: read
jobs:
  checks:
    runs-on: ubuntu-latest
    # Debian has Chromium and PostgreSQL as plain packages. The sandbox suite needs user namespaces.
    container:
      image: node:20-bookworm
      options: --privileged --init
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
      - run: git config --global --add safe.directory '*'
      - run: .ci/run
        env:
          # The recordings are other people's data, and are not in this repository.
          CONTINUO_WITHOUT_CORPUS: "1"
