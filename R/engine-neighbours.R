# The engine's routines for a square matrix of proximities. `classes` is a factor.

# Each row's sum of squared proximities to the rows of its class.
engine_class_closeness <- function(proximity, classes, call) {
  rows <- list(proximity = proximity, classes = classes)
  with_engine(function(session) rust_class_closeness(rows, session), call)
}

# Per class, the first of the rows that have the most of its members among their nearest.
engine_class_centres <- function(proximity, classes, n_nearest, call) {
  rows <- list(proximity = proximity, classes = classes, n_nearest = n_nearest)
  with_engine(function(session) rust_class_centres(rows, session), call)
}
