# Fits, prunes and plots a tree. Usage: Rscript tools/demo.R PICTURE.png
# The data, which come with rpart, are cars from the April 1990 issue of Consumer Reports.
library(ironbark)

picture <- commandArgs(trailingOnly = TRUE)

set.seed(1)
fit <- rpart(Price ~ Type + HP + Weight + Length + Disp, car90, minsplit = 10, cp = 0.005)
printcp(fit)
pruned <- prune_cv(fit)
print(pruned, digits = 3)

plot <- ggplot2::autoplot(pruned) + ggplot2::ggtitle("The price of a car in 1990, in dollars")
ggplot2::ggsave(picture, plot, width = 9, height = 5, dpi = 130)
cat("\nThe pruned tree is drawn in ", normalizePath(picture), "\n", sep = "")
