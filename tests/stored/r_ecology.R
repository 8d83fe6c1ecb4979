# Run from the project's root. Needs vegan.
library(vegan)
data(dune, BCI)

matrices <- function(x) list(
  chord = vegdist(x, "chord"),
  chi_square_distance = vegdist(x, "chisq"),
  horn = vegdist(x, "horn"),
  aitchison = vegdist(x, "aitchison", pseudocount = 1),
  nestedness = designdist(x, "(b+c)/(2*a+b+c) - pmin(b,c)/(a+pmin(b,c))", "binary", abcd = TRUE),
  total = vegdist(decostand(x, "total"), "bray"),
  wisconsin = vegdist(wisconsin(x), "bray"),
  wisconsin_of_roots = vegdist(wisconsin(sqrt(x)), "bray")
)
object <- function(entries) {
  paste0("{\n", paste0('"', names(entries), '": ', entries, collapse = ",\n"), "\n}")
}
digest <- function(d) {
  row <- paste(sprintf("%.15g", as.matrix(d)[1, ]), collapse = ", ")
  sprintf('{"first_row": [%s], "sum": %.17g}', row, sum(d))
}
tables <- lapply(list(dune = dune, bci = BCI), function(x) object(lapply(matrices(x), digest)))
writeLines(object(tables), "tests/stored/r_ecology.json")
