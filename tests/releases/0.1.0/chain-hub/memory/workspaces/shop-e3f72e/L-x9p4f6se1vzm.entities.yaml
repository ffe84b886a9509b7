document_id: L-x9p4f6se1vzm
entities:
- name: L-x9p4f6se1vzm
  type: pattern
  description: Prices are in cents, café included
- name: rule/general
  type: concept
  description: Asset
- name: shop
  type: concept
  description: Project
relationships:
- source: L-x9p4f6se1vzm
  target: rule/general
  type: part_of
  description: The learning's asset
  strength: 3
- source: L-x9p4f6se1vzm
  target: shop
  type: part_of
  description: The learning's project
  strength: 3
