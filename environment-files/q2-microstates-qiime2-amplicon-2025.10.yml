channels:
  - https://packages.qiime2.org/qiime2/2025.10/amplicon/released
  - conda-forge
  - bioconda
dependencies:
  - qiime2-amplicon
  - pip
  - pip:
      # The checkout that holds this file. For the QIIME 2 Library: q2-microstates@git+<the repository's URL>
      - ..
