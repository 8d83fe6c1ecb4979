# Run from the project's root. Needs cluster, vegan and proxy. An argument is the path of heart.dat.
library(cluster)

numbers <- function(x) paste0("[", paste(sprintf("%.17g", x), collapse = ", "), "]")
object <- function(entries) {
  paste0("{\n", paste0('"', names(entries), '": ', unlist(entries), collapse = ",\n"), "\n}")
}
rows_of <- function(m) paste0("[", paste(apply(m, 1, numbers), collapse = ", "), "]")
findings <- function(d, shown) {
  scaled <- cmdscale(d, k = 2, eig = TRUE)
  list(
    pam_costs = numbers(sapply(2:6, function(k) {
      sum(apply(as.matrix(d)[, pam(d, k)$id.med], 1, min))
    })),
    cmdscale = rows_of(scaled$points[seq_len(shown), ]),
    goodness = numbers(scaled$GOF)
  )
}

penguins <- read.csv("sample_data/penguins.csv", stringsAsFactors = TRUE)[, 1:7]
gower <- daisy(penguins, metric = "gower")

set.seed(1)
counts <- matrix(rpois(8 * 12, 2) * rbinom(8 * 12, 1, 0.7), 8)
flags <- counts > 0
gappy <- counts
gappy[sample(length(gappy), 12)] <- NA
similarities <- c(
  jaccard = "Jaccard", kulczynski_1 = "Kulczynski1", kulczynski_2 = "Kulczynski2",
  mountford = "Mountford", russell_rao = "Russel", simple_matching = "simple matching",
  hamann = "Hamman", faith = "Faith", rogers_tanimoto = "Tanimoto", dice = "Dice", phi = "Phi",
  michael = "Michael", forbes_1 = "Mozley", yule_q = "Yule", yule_y = "Yule2", ochiai = "Ochiai",
  simpson = "Simpson", braun_blanquet = "Braun-Blanquet"
)
with_gaps <- c(euclidean = "euclidean", manhattan = "manhattan", chebyshev = "maximum")

writeLines(object(list(
  penguins = object(c(
    list(every_seventh_daisy = numbers(gower[seq(1, length(gower), 7)])), findings(gower, 344)
  )),
  counts = rows_of(counts),
  gappy = gsub("NA", "null", rows_of(gappy)),
  of_flags = object(lapply(similarities, function(name) numbers(proxy::simil(flags, name)))),
  of_counts = object(list(
    bray_curtis = numbers(vegan::vegdist(counts, "bray")),
    weighted_jaccard = numbers(vegan::vegdist(counts, "jaccard")),
    hellinger = numbers(stats::dist(vegan::decostand(counts, "hellinger"))),
    vector_tanimoto = numbers(1 - c(proxy::simil(counts, "eJaccard")))
  )),
  of_gappy = object(c(
    lapply(with_gaps, function(name) numbers(stats::dist(gappy, name))),
    list(bray_curtis = numbers(vegan::vegdist(gappy, "bray", na.rm = TRUE))),
    lapply(c(pearson = "pearson", spearman = "spearman"), function(name) {
      numbers(as.dist(1 - cor(t(gappy), use = "pairwise.complete.obs", method = name)))
    })
  ))
)), "tests/stored/r_results.json")

for (path in commandArgs(TRUE)) {
  heart <- read.table(path, header = TRUE)[, 1:13]
  for (name in c("sex", "chest_pain_type", "rest_elec_card_graph", "thal")) {
    heart[[name]] <- factor(heart[[name]])
  }
  gower <- daisy(heart, "gower", type = list(asymm = c("fast_blood_sugar", "angina")))
  writeLines(object(findings(gower, 20)), "tests/stored/r_heart.json")
}
