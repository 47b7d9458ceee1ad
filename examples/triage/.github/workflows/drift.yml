name: MCP drift

on:
  schedule:
    - cron: "17 6 * * *"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    timeout-minutes: 5
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - name: Compare the server with its pin
        env:
          GITHUB_MCP_TOKEN: ${{ secrets.TRIAGE_TOKEN }}
        run: sh .claude/hooks/hookpin check --format markdown >> "$GITHUB_STEP_SUMMARY"
