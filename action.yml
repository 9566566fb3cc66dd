name: spec-auditor
description: Find stale protocol assumptions in source code, and the tests that agree with them.

inputs:
  path:
    description: The folder, file, wheel or sdist to audit.
    default: .
  format:
    description: One of text, json, sarif, github and gitlab.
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
        python3 -I -m venv "$RUNNER_TEMP/spec-auditor"
        "$RUNNER_TEMP/spec-auditor/bin/pip" install --quiet "$GITHUB_ACTION_PATH"
    - name: Audit
      shell: bash
      env:
        AUDIT_PATH: ${{ inputs.path }}
        AUDIT_FORMAT: ${{ inputs.format }}
        AUDIT_OUTPUT: ${{ inputs.output }}
        AUDIT_FAIL_ON: ${{ inputs.fail-on }}
        AUDIT_MIN_SEVERITY: ${{ inputs.min-severity }}
      run: |
        "$RUNNER_TEMP/spec-auditor/bin/spec-auditor" check \
          --format="$AUDIT_FORMAT" --min-severity="$AUDIT_MIN_SEVERITY" \
          ${AUDIT_OUTPUT:+--output="$AUDIT_OUTPUT"} ${AUDIT_FAIL_ON:+--fail-on="$AUDIT_FAIL_ON"} \
          -- "$AUDIT_PATH"
