document_id: L-r0qeto18fakf
entities:
- name: L-r0qeto18fakf
  type: pattern
  description: Use pnpm, never npm
- name: pnpm
  type: tool
  description: Tool
- name: npm
  type: tool
  description: Tool
- name: npm install
  type: tool
  description: Command
- name: rule/general
  type: concept
  description: Asset
- name: shop
  type: concept
  description: Project
relationships:
- source: L-r0qeto18fakf
  target: pnpm
  type: uses
  description: Use pnpm, never npm
  strength: 8
- source: pnpm
  target: npm
  type: supersedes
  description: Use pnpm, never npm
  strength: 8
- source: L-r0qeto18fakf
  target: npm
  type: prevents
  description: Use pnpm, never npm
  strength: 8
- source: L-r0qeto18fakf
  target: npm install
  type: relates_to
  description: The learning applies to it
  strength: 7
- source: npm install
  target: npm
  type: part_of
  description: A command of npm
  strength: 5
- source: L-r0qeto18fakf
  target: rule/general
  type: part_of
  description: The learning's asset
  strength: 3
- source: L-r0qeto18fakf
  target: shop
  type: part_of
  description: The learning's project
  strength: 3
