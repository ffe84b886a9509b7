- id: chain-check
  name: chain check
  description: Hold what is staged to the checks of Chain's rules.
  entry: chain check --staged
  language: python
  pass_filenames: false
  always_run: true
  verbose: true # or a rule at `remind` would warn unseen
  stages: [pre-commit, pre-merge-commit, manual]
  minimum_pre_commit_version: "3.2.0"

- id: chain-check-message
  name: chain check
  description: The same once the message is written, so that its Chain-Allow trailers count.
  entry: chain check --message
  language: python
  always_run: true
  verbose: true
  stages: [commit-msg]
  minimum_pre_commit_version: "3.2.0"
