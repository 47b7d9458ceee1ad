name: Guard changes

on: pull_request

permissions:
  contents: read

jobs:
  diff:
    runs-on: ubuntu-latest
    timeout-minutes: 5
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0 # diff looks for the commit at which the change left its base
          persist-credentials: false
      - name: Take hookpin from the base branch, since the pull request can replace its own copy
        run: git archive "refs/remotes/origin/$GITHUB_BASE_REF" .claude/hooks | tar -x -C "$RUNNER_TEMP"
      - name: Show what the change does to the policy, the pins and the hook
        run: sh "$RUNNER_TEMP/.claude/hooks/hookpin" diff --format markdown >> "$GITHUB_STEP_SUMMARY"
