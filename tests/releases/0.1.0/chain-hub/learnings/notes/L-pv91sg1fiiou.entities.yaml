document_id: L-pv91sg1fiiou
entities:
- name: L-pv91sg1fiiou
  type: pattern
  description: Always serve on port 8080
- name: skill/deploy
  type: concept
  description: Asset
relationships:
- source: L-pv91sg1fiiou
  target: skill/deploy
  type: part_of
  description: The learning's asset
  strength: 3
