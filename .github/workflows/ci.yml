name: ci

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 90
    strategy:
      fail-fast: false
      matrix:
        distribution: [qiime2-amplicon-2024.10, qiime2-amplicon-2025.10, rachis-qiime2-2026.10]
    defaults:
      run:
        shell: bash -el {0} # a login shell activates the conda environment
    steps:
      - uses: actions/checkout@v4
      - uses: conda-incubator/setup-miniconda@v3
        with:
          miniforge-version: latest
          activate-environment: q2-microstates
          environment-file: environment-files/q2-microstates-${{ matrix.distribution }}.yml
      - run: make check-install
      - run: make test
      - run: make lint
        if: matrix.distribution == 'rachis-qiime2-2026.10'
