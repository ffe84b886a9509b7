document_id: L-d9uminevdbdi
entities:
- name: L-d9uminevdbdi
  type: pattern
  description: Always serve on port 9090
- name: skill/deploy
  type: concept
  description: Asset
- name: L-pv91sg1fiiou
  type: pattern
  description: Learning
relationships:
- source: L-d9uminevdbdi
  target: skill/deploy
  type: part_of
  description: The learning's asset
  strength: 3
- source: L-d9uminevdbdi
  target: L-pv91sg1fiiou
  type: supersedes
  description: Replaced in review
  strength: 10
