document_id: L-94xgzltft0pm
entities:
- name: L-94xgzltft0pm
  type: pattern
  description: Deploy on Fridays only
- name: rule/general
  type: concept
  description: Asset
relationships:
- source: L-94xgzltft0pm
  target: rule/general
  type: part_of
  description: The learning's asset
  strength: 3
