document_id: L-gatam0ck1b51
entities:
- name: L-gatam0ck1b51
  type: pattern
  description: Freeze the clock in invoice tests
- name: skill/testing
  type: concept
  description: Asset
relationships:
- source: L-gatam0ck1b51
  target: skill/testing
  type: part_of
  description: The learning's asset
  strength: 3
