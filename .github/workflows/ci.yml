name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  check:
    name: ${{ matrix.os }}, Node ${{ matrix.node }}
    runs-on: ${{ matrix.os }}
    timeout-minutes: 25
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
        node: [20, 24]
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: ${{ matrix.node }}
          cache: npm
      - name: Install the sandbox and the shells
        if: runner.os == 'Linux'
        run: |
          sudo apt-get update -qq
          sudo apt-get install -qq --no-install-recommends bubblewrap fish zsh
          # Ubuntu keeps user namespaces from programs that have no AppArmor profile.
          sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - run: npm ci --ignore-scripts --no-audit --no-fund
      - run: npm run smoke
      - name: Test the rules of all three systems
        if: runner.os != 'Linux'
        run: npm test -- test/util/paths.test.ts test/policy/platforms.test.ts
      - name: Test the shells and the sandbox's profile
        if: runner.os == 'macOS'
        run: npm test -- test/cli/completions.test.ts test/sandbox/seatbelt.test.ts test/system/user-shell.test.ts
      - name: Run every check
        if: runner.os == 'Linux'
        run: |
          npm run lint
          npm run typecheck
          npm test
