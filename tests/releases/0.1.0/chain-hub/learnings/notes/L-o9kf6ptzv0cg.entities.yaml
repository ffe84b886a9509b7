document_id: L-o9kf6ptzv0cg
entities:
- name: L-o9kf6ptzv0cg
  type: pattern
  description: Show the diff before asking
- name: workflow/hub-gardener
  type: concept
  description: Asset
relationships:
- source: L-o9kf6ptzv0cg
  target: workflow/hub-gardener
  type: part_of
  description: The learning's asset
  strength: 3
