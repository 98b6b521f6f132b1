#!/usr/bin/env Rscript
# Records Dirichlet-multinomial mixtures of simulated counts, for the tests to compare with. Run it in this folder.
# Needs Debian's r-bioc-dirichletmultinomial and r-cran-jsonlite.
suppressMessages(library(DirichletMultinomial))
set.seed(2012)
case <- function(samples, features, components, precision, apart, depths) {
  common <- rnorm(features)
  centres <- replicate(components, proportions(exp(common + apart * rnorm(features))))
  planted <- sample(components, samples, TRUE, components:1 + 1)
  draw <- function(own) rmultinom(1, sample(depths, 1), rgamma(features, precision * centres[, own]))
  counts <- t(sapply(planted, draw))
  counts <- counts[, colSums(counts) > 0]
  dimnames(counts) <- lapply(dim(counts), seq_len)  # dmn needs names
  fits <- lapply(seq_len(components), function(k) {
    fit <- dmn(counts, k, seed = 1)
    c(as.list(goodnessOfFit(fit)), list(alphas = t(fitted(fit)), weights = I(mixturewt(fit)$pi), posteriors = unname(mixture(fit))))
  })
  list(counts = counts, fits = fits)
}
cases <- list(case(45, 10, 3, 25, 0.8, 20:400), case(30, 16, 2, 8, 1.2, 2000:90000))
record <- list(DirichletMultinomial = format(packageVersion("DirichletMultinomial")), cases = cases)
jsonlite::write_json(record, "mixtures.json", digits = I(9), auto_unbox = TRUE)
