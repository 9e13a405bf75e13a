# Writes ordisurf.json: vegan's surfaces of the inputs that surface.rs also generates.
library(vegan)

fit_case <- function(count, knots, shape, noise) {
  index <- seq_len(count)
  draw <- function(step) (index^2 * step) %% 1
  # A dense core with sparse tails, on an arch.
  x <- 2 * (2 * draw(0.7548776662) - 1)^3
  y <- draw(0.5698402910) - 0.5 + 0.2 * x^2
  signal <- switch(shape, plane = x - 2 * y, dome = exp(-x^2 - 4 * y^2), wave = sin(2 * x) + y^2)
  value <- signal + noise * (draw(0.4142135624) - 0.5)
  fit <- ordisurf(cbind(x, y), value, knots = knots, plot = FALSE)
  list(
    count = count, knots = knots, shape = shape, noise = noise,
    deviance_explained = summary(fit)$dev.expl, effective_df = sum(fit$edf) - 1,
    fitted = unname(head(fitted(fit), 40))
  )
}

cases <- Map(
  fit_case,
  count = c(12, 40, 40, 60, 300, 300, 3000), knots = c(10, 10, 10, 20, 10, 30, 10),
  shape = c("wave", "plane", "dome", "wave", "dome", "wave", "wave"), noise = c(0.5, 2, 0.5, 1, 1, 1, 2)
)
jsonlite::write_json(cases, "ordisurf.json", auto_unbox = TRUE, digits = I(7))
