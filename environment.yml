# Everything that askbench needs, without root:
#   conda env create -f environment.yml && conda activate askbench
name: askbench
channels: [conda-forge, nodefaults]
dependencies:
  - cxx-compiler
  - c-compiler
  - cmake>=3.25
  - ninja
  - pkg-config
  - eigen=3.4
  - fast_float
  - fmt=10
  - hdf5=1.14
  - isa-l
  - libboost-devel
  - libhwy
  - liblbfgs
  - libmatio
  - libutf8proc
  - libzip
  - muparser
  - nlohmann_json
  - tbb-devel
  - tomlplusplus
  - xxhash
  - python>=3.11
  - pip
  # For figures.
  - gnuplot
  - librsvg
  # For the tests.
  - gmock
  - gtest
  - zlib
