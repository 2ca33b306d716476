# Formatters, linters and type checkers.
channels: [conda-forge, nodefaults]
dependencies:
  - clang-tools=22.1.0
  - clang-22=22.1.0 # for its built-in headers
  - ruff=0.16.9
  - mypy=2.3.0
