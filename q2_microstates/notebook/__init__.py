"""`find_states`: the main job on pandas objects. Nothing here imports QIIME 2, biom or scikit-bio."""
