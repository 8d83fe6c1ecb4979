"""The pair loops: one `Family` for each family of measures, and the parts that they share."""
