name: Triage

on:
  issues:
    types: [opened]

permissions:
  contents: read

jobs:
  triage:
    runs-on: ubuntu-latest
    timeout-minutes: 10
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 22
      - run: npm install --global @anthropic-ai/claude-code@2.1.358
      - name: Label the issue
        env:
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
          GITHUB_MCP_TOKEN: ${{ secrets.TRIAGE_TOKEN }}
          # Only the number goes into the command; the agent fetches the text.
          ISSUE: ${{ github.event.issue.number }}
        run: >-
          sh .claude/hooks/hookpin run --fail-on-deny --
          claude -p "Read issue $ISSUE of $GITHUB_REPOSITORY. Label it bug, enhancement or question.
          If a bug has no steps to reproduce it, ask for them in one comment."
