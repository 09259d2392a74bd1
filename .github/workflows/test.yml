name: Test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: test-${{ github.ref }}
  cancel-in-progress: true

jobs:
  linux:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: ./.github/actions/tools
      - run: .ci/run
      - run: deno task compile

  other-systems:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: macos-15, tests: test }
          # The other tests hand their commands to sh.
          - { os: windows-2025, tests: test/e2e/first_day_test.ts test/core/windows_test.ts }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: ./.github/actions/tools
      - run: deno task test ${{ matrix.tests }}
