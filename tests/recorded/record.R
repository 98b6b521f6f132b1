#!/usr/bin/env Rscript
# Records what R computes on simulated tables, for the tests to compare with. Run it in this folder.
# Needs Debian's r-cran-cluster, r-cran-fpc, r-cran-vegan and r-cran-jsonlite.
suppressMessages({ library(cluster); library(fpc); library(vegan) })

KS <- 2:6
REPEATS <- 8

dirichlet <- function(alpha) { draw <- rgamma(length(alpha), alpha); draw / sum(draw) }
reads <- function(centre, precision) rmultinom(1, sample(500:5000, 1), dirichlet(precision * centre))[, 1]

set.seed(2019)
centres <- t(replicate(3, dirichlet(rep(0.2, 30))))
tables <- list(
  communities = t(sapply(sample(3, 61, TRUE, c(0.5, 0.3, 0.2)), function(i) reads(0.7 * centres[i, ] + 0.01, 15))),
  gradient = t(sapply(runif(70), function(t) reads(t * centres[1, ] + (1 - t) * centres[2, ], 40))))
# Without the commonest taxa, and not rescaled: only then does Kulczynski differ from Bray-Curtis.
rare <- function(shares) shares[, colMeans(shares) < 0.03]

jsd <- function(shares) {
  shares <- shares / rowSums(shares)
  divergence <- function(p, m) sum(ifelse(p > 0, p * log(p / m), 0))
  pair <- function(i, j) { m <- (shares[i, ] + shares[j, ]) / 2; (divergence(shares[i, ], m) + divergence(shares[j, ], m)) / 2 }
  as.dist(outer(seq_len(nrow(shares)), seq_len(nrow(shares)), Vectorize(pair)))
}

algorithms <- list(
  pam = list(fit = function(d, k) pam(d, k, diss = TRUE)$clustering,
             fpc = list(clustermethod = claraCBI), classify = "centroid"),
  hclust = list(fit = function(d, k) cutree(hclust(d, "average"), k),
                fpc = list(clustermethod = disthclustCBI, method = "average"), classify = "averagedist"))

# Whether two samples would serve equally well as a medoid, as in any cluster of two. Rounding then picks one.
has_tied_medoid <- function(d, members, k) {
  d <- as.matrix(d)[members, members]
  tied <- function(own) length(own) > 1 && diff(sort(rowSums(d[own, own])))[1] < 1e-10
  any(sapply(split(seq_along(members), pam(as.dist(d), k)$clustering), tied))
}

record <- function(counts, subset) {
  shares <- subset(counts / rowSums(counts))
  n <- nrow(shares)
  distances <- list(jsd = jsd(shares), rjsd = sqrt(jsd(shares)), braycurtis = vegdist(shares, "bray"),
                    horn = vegdist(shares, "horn"), kulczynski = vegdist(shares, "kulczynski"))
  # fpc draws just these, after the same seed.
  set.seed(1); orders <- replicate(REPEATS, sample(n, n), simplify = FALSE)
  set.seed(1); draws <- replicate(REPEATS, unique(sample(n, n, replace = TRUE)), simplify = FALSE)
  fits <- list()
  for (metric in names(distances)) for (name in names(algorithms)) for (k in KS) {
    d <- distances[[metric]]
    algorithm <- algorithms[[name]]
    labels <- algorithm$fit(d, k)
    set.seed(1)
    strength <- do.call(prediction.strength, c(list(d, distances = TRUE, Gmin = k, Gmax = k, M = REPEATS,
                                                    classification = algorithm$classify), algorithm$fpc))
    boot <- do.call(clusterboot, c(list(d, distances = TRUE, B = REPEATS, k = k, seed = 1, count = FALSE), algorithm$fpc))
    tied <- function(...) name == "pam" && any(sapply(list(...), has_tied_medoid, d = d, k = k))
    fits[[length(fits) + 1]] <- list(
      algorithm = name, metric = metric, k = k, labels = paste(labels - 1, collapse = ""),
      silhouette = mean(silhouette(labels, d)[, "sil_width"]),
      strengths = strength$predcorr[[k]], jaccards = t(boot$bootresult),
      tied_splits = sapply(orders, function(order) tied(head(order, n %/% 2), tail(order, -(n %/% 2)))),
      tied_bootstraps = sapply(draws, tied))
  }
  list(counts = counts, first_distances = lapply(distances, function(d) unname(as.matrix(d)[1:3, ])),
       orders = lapply(orders, `-`, 1), draws = lapply(draws, `-`, 1), fits = fits)
}

versions <- sapply(c("base", "cluster", "fpc", "vegan"), function(name) format(packageVersion(name)))
recorded <- list(versions = as.list(versions),
                 communities = record(tables$communities, identity),
                 gradient = record(tables$gradient, identity),
                 `non-dominant` = record(tables$communities, rare))
jsonlite::write_json(recorded, "r.json", digits = 12, auto_unbox = TRUE)
