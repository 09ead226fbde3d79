# Regreen with no server. Copy this to .github/workflows/ on the default branch, or to .gitea/workflows/.
name: Regreen

on:
  workflow_run:
    workflows: [CI]
    types: [completed]
  # The rest are for commands and rules. Leave out those that no rule is on.
  issue_comment:
    types: [created]
  pull_request:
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
    # A stranger's comment or a fork's pull request would run nothing, so it gets no job.
    if: >-
      github.event_name == 'workflow_run' || github.event_name == 'push'
      || github.event.pull_request.head.repo.full_name == github.repository
      || (contains(github.event.comment.body, '/regreen') && github.event.comment.author_association != 'NONE')
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      # Add no checkout: the job can write, and the run that it hears of may be a fork's.
      - uses: OWNER/regreen@COMMIT
