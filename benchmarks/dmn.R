#!/usr/bin/env Rscript
# Fits k = 1 to 7 to a table of counts (TSV, a row per sample) from one start each, and prints each fit's CPU seconds.
suppressMessages(library(DirichletMultinomial))
counts <- as.matrix(read.delim(commandArgs(TRUE)[1], row.names = 1))
cat("k\tseconds\tneg_log_posterior\tlaplace\n")
for (k in 1:7) {
  spent <- system.time(fit <- dmn(counts, k, seed = 1))
  cat(k, spent[["user.self"]] + spent[["sys.self"]], sep = "\t")
  cat(sprintf("\t%.3f\t%.3f\n", goodnessOfFit(fit)[["NLE"]], laplace(fit)))
}
