# Copy to .github/workflows/. It runs the scenarios in ./soak every night and on each pull request.
# A run that is worse than the nights before it fails the job.
#
# Set the variable SOAK_URL to the address of your copy of soak-VERSION-linux-x86_64.tar.gz. A pull
# request from a fork may get no variables, so write the address below if you take those.
# With a secret SOAK_WEBHOOK_URL, a night that needs attention is posted there.
name: soak
on:
  schedule:
    - cron: "17 2 * * *"
  workflow_dispatch:
  pull_request:
permissions:
  contents: read
concurrency:
  group: soak-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}
defaults:
  run:
    shell: bash # with pipefail
env:
  SOAK_URL: ${{ vars.SOAK_URL }}
  SOAK_DB: soak-history/soak.db
  SOAK_CACHE: ${{ github.workspace }}/.soak-cache

jobs:
  nightly:
    if: github.event_name != 'pull_request'
    runs-on: ubuntu-latest
    timeout-minutes: 330
    steps:
      - &checkout
        uses: actions/checkout@v7
        with:
          persist-credentials: false
      - &install
        name: Install soak # for plots in the report, install gnuplot-nox too
        run: |
          mkdir -p "$RUNNER_TEMP/soak" soak-history
          curl -fsSL --retry 3 -o "$RUNNER_TEMP/soak.tar.gz" "${SOAK_URL:?set it to the address of the archive}"
          tar -xzf "$RUNNER_TEMP/soak.tar.gz" --strip-components=1 -C "$RUNNER_TEMP/soak"
          echo "$RUNNER_TEMP/soak/bin" >>"$GITHUB_PATH"
      - &restore-history
        name: Restore the history
        id: history
        uses: actions/cache/restore@v6
        with:
          path: soak-history
          key: soak-history-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: soak-history-
      - &restore-prepared
        name: Restore what the scenarios prepared
        id: prepared
        uses: actions/cache/restore@v6
        with:
          path: .soak-cache
          key: soak-prepared-${{ runner.os }}-${{ hashFiles('soak/**') }}
          restore-keys: soak-prepared-${{ runner.os }}-
      - &run
        name: Run the suite
        timeout-minutes: 300 # less than the job's, which leaves time to save
        run: soak run ./soak --compare --report report
      - &summary
        name: Write the summary # it cannot show the plots, which are in the artifact
        if: always() && hashFiles('report/report.md') != ''
        run: grep -v '^!\[' report/report.md >>"$GITHUB_STEP_SUMMARY"
      - &artifact
        if: always()
        uses: actions/upload-artifact@v7
        with:
          name: soak-report
          path: report
      - name: Post to the webhook
        if: always()
        env: # in a step of its own, so that no workload inherits it
          SOAK_WEBHOOK_URL: ${{ secrets.SOAK_WEBHOOK_URL }}
        run: if [ -n "$SOAK_WEBHOOK_URL" ]; then soak upload --to webhook; fi
      - name: Drop old runs
        if: always()
        run: soak prune --older-than 90d
      - name: Save the history # a plain cache step would not save after a failure
        if: always() && steps.history.outcome == 'success'
        uses: actions/cache/save@v6
        with:
          path: soak-history
          key: ${{ steps.history.outputs.cache-primary-key }}
      - name: Save what the scenarios prepared
        if: always() && steps.prepared.outcome == 'success' && steps.prepared.outputs.cache-hit != 'true'
        uses: actions/cache/save@v6
        with:
          path: .soak-cache
          key: ${{ steps.prepared.outputs.cache-primary-key }}

  # It is compared with the nights of the target branch. It saves no cache and is given no secret.
  pull-request:
    if: github.event_name == 'pull_request'
    runs-on: ubuntu-latest
    timeout-minutes: 330
    steps:
      - *checkout
      - *install
      - *restore-history
      - *restore-prepared
      - *run
      - *summary
      - *artifact
