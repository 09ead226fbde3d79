name: Regreen
description: Diagnose a failed run, run the repository's rules, and keep one comment, with no server.
branding:
  icon: refresh-cw
  color: green

inputs:
  mode:
    description: >-
      shadow writes nothing, observe only reports, and fix also starts workflows and, with a database, fixes.
      Left out, it is the settings' mode, or else observe.
  this-run:
    description: With true, look at the other jobs of this run, and not at the workflow's event.
    default: "false"

runs:
  using: composite
  steps:
    - name: Install Regreen
      shell: bash
      run: |
        command -v regreen && exit
        python3 -m venv "$RUNNER_TEMP/regreen"
        install() { "$RUNNER_TEMP/regreen/bin/pip" install --quiet --no-deps --no-compile "$@"; }
        install --require-hashes -r "$GITHUB_ACTION_PATH/requirements/install.txt"
        install --no-build-isolation "$GITHUB_ACTION_PATH"

    # The machine is thrown away after the job. On a runner of your own, install bubblewrap yourself.
    - name: Install the sandbox
      if: runner.environment == 'github-hosted' && runner.os == 'Linux'
      shell: bash
      continue-on-error: true
      run: |
        sudo apt-get update -qq
        sudo apt-get install -qq bubblewrap
        sudo sysctl --ignore kernel.apparmor_restrict_unprivileged_userns=0

    - name: Handle the event
      shell: bash
      env:
        GITHUB_TOKEN: ${{ github.token }}
        MODE_INPUT: ${{ inputs.mode }}
        THIS_RUN: ${{ inputs.this-run == 'true' && '--this-run' || '' }}
      run: |
        [ -z "$MODE_INPUT" ] || export REGREEN_POLICY__MODE="$MODE_INPUT"
        PATH="$PATH:$RUNNER_TEMP/regreen/bin" regreen ci ${THIS_RUN:+"$THIS_RUN"}
