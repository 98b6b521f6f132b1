"""The statistics: arrays in, named results out. Never imports QIIME 2, biom or matplotlib."""
