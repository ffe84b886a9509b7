schema_version: 3
chain_hub: []
personal:
  - testing
  - deploy
cli_packages: []
