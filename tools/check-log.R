# Fails if R CMD check reported anything that is ours to fix.
# Usage: Rscript tools/check-log.R ironbark.Rcheck/00check.log

findings <- tools::check_packages_in_dir_details(logs = commandArgs(trailingOnly = TRUE))
findings <- findings[!findings$Status %in% c("OK", "INFO", "SKIPPED"), ]

# The originals gave us the names prune.tree(), prune.misclass() and prune.rpart(). R takes them
# for methods of prune(), and we must not register them on the originals' classes.
dotted_names <- regmatches(findings$Output, gregexpr("\\w+\\.\\w+", findings$Output))
inherited <- c("prune.tree", "prune.misclass", "prune.rpart")
is_inherited <- findings$Check %in% c("S3 generic/method consistency", "Rd \\usage sections") &
  vapply(dotted_names, function(names) length(names) > 0 && all(names %in% inherited), NA)

# Debian lacks some suggested packages, a busy machine is slow, and older R notes a library's size.
is_circumstance <- findings$Check == "installed package size" |
  grepl("^Packages? suggested but not|^Examples with CPU \\(user", findings$Output)

ours <- findings[findings$Status != "NOTE" | !(is_inherited | is_circumstance), ]
if (nrow(ours) > 0) {
  print(ours)
  quit(status = 1)
}
