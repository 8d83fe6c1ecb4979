# Run from the project's root. Needs vegan and MatchIt. Writes the tables too.
library(vegan)
library(MatchIt)
data(dune, dune.env, BCI, BCI.env, lalonde)

save_table <- function(table, id, path) {
  table <- cbind(setNames(data.frame(rownames(table)), id), table)
  write.csv(table, path, row.names = FALSE, quote = FALSE)
}
save_table(dune, "site", "sample_data/dune.csv")
save_table(dune.env, "site", "sample_data/dune_sites.csv")
save_table(BCI, "site", "tests/stored/bci.csv")
save_table(BCI.env[, c("Habitat", "UTM.EW")], "site", "tests/stored/bci_sites.csv")
covariates <- c("age", "educ", "race", "married", "nodegree", "re74", "re75")
save_table(lalonde[lalonde$treat == 1, c(covariates, "re78")], "person", "sample_data/trained.csv")
save_table(lalonde[lalonde$treat == 0, c(covariates, "re78")], "person", "sample_data/untrained.csv")

numbers <- function(x) paste0("[", paste(sprintf("%.17g", x), collapse = ", "), "]")
texts <- function(x) paste0("[", paste0('"', x, '"', collapse = ", "), "]")
object <- function(entries) {
  entries <- lapply(entries, function(x) if (is.numeric(x)) sprintf("%.17g", x) else x)
  paste0("{\n", paste0('"', names(entries), '": ', unlist(entries), collapse = ",\n"), "\n}")
}
set.seed(1)
findings <- function(counts, group, gradient) {
  d <- vegdist(counts, "bray")
  partition <- adonis2(d ~ group, permutations = 9999)
  spread <- betadisper(d, group, type = "centroid")
  spread_test <- permutest(spread, permutations = 9999)$tab
  pearson <- mantel(d, dist(gradient), permutations = 9999)
  object(list(
    f = partition$F[1], r2 = partition$R2[1], p = partition$`Pr(>F)`[1],
    dispersion_f = spread_test$F[1], dispersion_p = spread_test$`Pr(>F)`[1],
    spreads = object(as.list(tapply(spread$distances, group, mean))),
    pearson = pearson$statistic, pearson_p = pearson$signif,
    spearman = mantel(d, dist(gradient), "spearman", permutations = 0)$statistic,
    stress = metaMDS(d, trace = 0)$stress
  ))
}
in_strata <- adonis2(
  vegdist(dune) ~ Management, dune.env, permutations = 9999, strata = dune.env$Moisture
)
greedy <- matchit(reformulate(covariates, "treat"), lalonde, distance = "mahalanobis")

writeLines(object(list(
  dune = findings(dune, dune.env$Management, dune.env$A1),
  bci = findings(BCI, BCI.env$Habitat, BCI.env$UTM.EW),
  dune_p_within_moisture = in_strata$`Pr(>F)`[1],
  lalonde = object(list(
    nearest = texts(greedy$match.matrix[, 1]),
    balance_before = object(as.list(summary(greedy)$sum.all[, "Std. Mean Diff."]))
  ))
)), "tests/stored/r_tests.json")
