# Regreen with no server. Copy this to .github/workflows/ on the default branch, or to .gitea/workflows/.
name: Regreen

on:
  workflow_run:
    workflows: [CI]
    types: [completed]
  # The rest are for commands and rules. Leave out those that no rule is on.
  issue_comment:
    types: [created]
  pull_request_target:
    types: [opened, reopened, synchronize, ready_for_review, labeled, closed]
  push:

permissions:
  actions: read
  checks: read
  contents: read
  issues: write
  pull-requests: write

jobs:
  regreen:
    if: github.event_name != 'issue_comment' || contains(github.event.comment.body, '/regreen')
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      # Add no checkout: the job can write, and the event may be a fork's.
      - uses: OWNER/regreen@COMMIT
