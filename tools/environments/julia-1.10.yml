channels:
  - conda-forge
  - nodefaults
dependencies:
  - julia=1.10.4
