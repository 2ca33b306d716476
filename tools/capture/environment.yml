# What the capture tests run on. `./run test --all` installs it in .toolchain/capture.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.13
  - pytorch-cpu=2.14.1
  - lightning=2.6.6
  - pytest
  - mypy
  - pip
  - setuptools
