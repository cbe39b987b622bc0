# Copy to .github/workflows/leaderboard.yml, and set the repository's Pages source to GitHub Actions.
name: Leaderboard

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

jobs:
  rank:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      # In a repository other than auditor's own, give its git URL in place of the dot.
      - run: pip install .
      - name: Gate and rank the runs
        env:
          # A variable of the repository, since a signers file that arrives with the runs proves nothing.
          SIGNERS: ${{ vars.ALLOWED_SIGNERS }}
        run: |
          printf '%s\n' "$SIGNERS" > "$RUNNER_TEMP/signers"
          status=0
          auditor report --signers "$RUNNER_TEMP/signers" || status=$?
          if [ "$status" -le 1 ]; then cat Audit-Report/leaderboard/leaderboard.md >> "$GITHUB_STEP_SUMMARY"; fi
          exit "$status"
      - name: Lead the site's root to the leaderboard
        run: echo '<!DOCTYPE html><meta http-equiv="refresh" content="0; url=leaderboard/">' > Audit-Report/index.html
      - if: github.event_name == 'push'
        uses: actions/upload-pages-artifact@v4
        with:
          path: Audit-Report

  publish:
    if: github.event_name == 'push'
    needs: rank
    runs-on: ubuntu-latest
    concurrency: pages
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.pages.outputs.page_url }}
    steps:
      - id: pages
        uses: actions/deploy-pages@v4
