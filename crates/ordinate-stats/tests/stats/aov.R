# Writes aov.csv: the F ratios of aov(), with sums of squares added over the columns of y.
# Run in this directory: Rscript aov.R
i <- 0:71
y <- outer(i, 0:2, function(i, j) (i * i * (j + 2) + 7 * i * j + j) %% 23 + i %/% 6 %% 5)
a <- factor(i %/% 24); b <- factor(i %/% 6 %% 4); c <- factor(i %/% 2 %% 3)
w <- (i %/% 6)^2 %% 7
ab <- interaction(a, b); abc <- interaction(a, b, c)
models <- list(
  split_plot = "a * c + Error(ab)",
  plot_covariate = "w + a * c + Error(ab)",
  blocked_split_plot = "a * c + Error(b / a)",
  nested = "a + Error(ab / abc)",
  nested_repeated = "a * c + Error(ab / c)",
  crossed = "a + Error(b / a)",
  two_within = "a * c + Error(b / (a * c))"
)
rows <- NULL
for (model in names(models)) {
  fits <- lapply(1:3, function(j) summary(aov(as.formula(paste("y[, j] ~", models[[model]])))))
  for (stratum in names(fits[[1]])) {
    table <- fits[[1]][[stratum]][[1]]
    squares <- Reduce(`+`, lapply(fits, function(fit) fit[[stratum]][[1]][["Sum Sq"]]))
    last <- nrow(table)
    if (last > 1) rows <- rbind(rows, data.frame(
      model, term = trimws(rownames(table))[-last], df = table$Df[-last], sum_of_squares = squares[-last],
      f = (squares / table$Df)[-last] / (squares / table$Df)[last], denominator_df = table$Df[last]
    ))
  }
}
write.csv(rows, "aov.csv", quote = FALSE, row.names = FALSE)
