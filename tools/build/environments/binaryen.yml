# conda-forge's Emscripten 4.0.9 comes with a Binaryen too old for its optimiser flags.
channels: [conda-forge, nodefaults]
dependencies:
  - binaryen=121
