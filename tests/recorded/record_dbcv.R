#!/usr/bin/env Rscript
# Records DBCV on simulated points, for the tests to compare with. Run it in this folder.
# Needs conda-forge's r-dbscan and r-jsonlite.
set.seed(2023)
case <- function(dimensions, clusters, apart, noise) {
  labels <- sample(clusters, 90, TRUE)
  points <- round(matrix(rnorm(90 * dimensions), 90) + apart * matrix(rnorm(clusters * dimensions), clusters)[labels, ], 5)
  labels[sample(90, noise)] <- 0
  list(points = points, labels = labels - 1, dbcv = dbscan::dbcv(points, labels)$score)
}
cases <- list(case(2, 2, 6, 0), case(2, 4, 1, 0), case(3, 3, 4, 9), case(7, 3, 2, 0), case(7, 5, 0.5, 12), case(20, 2, 1, 0))
jsonlite::write_json(list(dbscan = format(packageVersion("dbscan")), cases = cases), "dbcv.json", digits = 12, auto_unbox = TRUE)
