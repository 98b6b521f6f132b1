channels:
  - https://packages.qiime2.org/qiime2/2026.10/qiime2/released
  - conda-forge
  - bioconda
dependencies:
  - rachis-qiime2
  - pip
  - pip:
      # The checkout that holds this file. For the QIIME 2 Library: q2-microstates@git+<the repository's URL>
      - ..
