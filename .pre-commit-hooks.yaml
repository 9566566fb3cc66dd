- id: spec-auditor
  name: spec-auditor
  description: Find stale protocol assumptions, and the tests that agree with them.
  entry: spec-auditor check --allow-empty
  language: python
  # A changed constant or a deleted test changes findings in other files.
  pass_filenames: false
  always_run: true
  require_serial: true
