# Chain never writes these assets. Their lessons go to learnings/shared/<slug>/OVERLAY.md.
schema_version: 1
protected:
  skills:
    - chain-learnings
  agents: []
  workflows:
    - hub-gardener
  rules: []
