document_id: L-btbnarfuyyzt
entities:
- name: L-btbnarfuyyzt
  type: pattern
  description: Version every route
- name: rule/general
  type: concept
  description: Asset
- name: shop
  type: concept
  description: Project
relationships:
- source: L-btbnarfuyyzt
  target: rule/general
  type: part_of
  description: The learning's asset
  strength: 3
- source: L-btbnarfuyyzt
  target: shop
  type: part_of
  description: The learning's project
  strength: 3
