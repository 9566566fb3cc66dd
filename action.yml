name: spec-auditor
description: Find stale protocol assumptions in source code, and the tests that agree with them.

inputs:
  path:
    description: The folder, file, wheel, sdist or environment to audit.
    default: .
  format:
    description: One of text, concise, json, sarif, github and gitlab.
    default: github
  output:
    description: A file to write to, in place of the log.
    default: ""
  fail-on:
    description: One of note, warning, error and never. The default is the project's setting.
    default: ""
  min-severity:
    description: One of note, warning and error.
    default: warning

runs:
  using: composite
  steps:
    - name: Install spec-auditor
      shell: bash
      run: |
        python=python3 folder=bin
        if [ "$RUNNER_OS" = Windows ]; then python=python folder=Scripts; fi
        "$python" -I -m venv "$RUNNER_TEMP/spec-auditor"
        "$RUNNER_TEMP/spec-auditor/$folder/python" -I -m pip install --quiet "$GITHUB_ACTION_PATH"
    - name: Audit
      shell: bash
      env:
        AUDIT_PATH: ${{ inputs.path }}
        AUDIT_FORMAT: ${{ inputs.format }}
        AUDIT_OUTPUT: ${{ inputs.output }}
        AUDIT_FAIL_ON: ${{ inputs.fail-on }}
        AUDIT_MIN_SEVERITY: ${{ inputs.min-severity }}
      run: |
        folder=bin
        if [ "$RUNNER_OS" = Windows ]; then folder=Scripts; fi
        "$RUNNER_TEMP/spec-auditor/$folder/spec-auditor" check \
          --format="$AUDIT_FORMAT" --min-severity="$AUDIT_MIN_SEVERITY" \
          ${AUDIT_OUTPUT:+--output="$AUDIT_OUTPUT"} ${AUDIT_FAIL_ON:+--fail-on="$AUDIT_FAIL_ON"} \
          -- "$AUDIT_PATH"
