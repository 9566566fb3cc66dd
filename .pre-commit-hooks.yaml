- id: spec-auditor
  name: spec-auditor
  description: Find stale protocol assumptions, and the tests that agree with them.
  entry: spec-auditor check --allow-empty --tracked
  language: python
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
  minimum_pre_commit_version: 3.2.0
  # A changed constant or a deleted test changes findings in other files.
  pass_filenames: false
  always_run: true
  require_serial: true
