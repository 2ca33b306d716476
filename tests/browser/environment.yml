# The docs generator that the element is tested in.
channels: [conda-forge, nodefaults]
dependencies:
  - mkdocs=1.6.1
