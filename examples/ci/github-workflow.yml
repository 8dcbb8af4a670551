# Copy this file to .github/workflows/, and fix-tests.sh to .github/.
name: Fix the tests
on: workflow_dispatch
permissions:
  contents: read
jobs:
  fix:
    runs-on: ubuntu-22.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      # REINS_PACKAGE is the address of a tarball that `npm pack` made from Reins's repository.
      - run: sudo apt-get install -y bubblewrap && npm install --global "$REINS_PACKAGE" && npm ci
        env:
          REINS_PACKAGE: ${{ vars.REINS_PACKAGE }}
      - run: sh .github/fix-tests.sh >> "$GITHUB_STEP_SUMMARY"
        env:
          REINS_BASE_URL: ${{ vars.REINS_BASE_URL }}
          REINS_MODEL: ${{ vars.REINS_MODEL }}
          REINS_API_KEY: ${{ secrets.REINS_API_KEY }}
      - run: reins diff > "$RUNNER_TEMP/fix.patch"
      - uses: actions/upload-artifact@v4
        with:
          name: fix
          path: ${{ runner.temp }}/fix.patch
