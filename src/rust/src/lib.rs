//! R's binding to the engine. It converts between R's objects and the engine's, and does no
//! statistics. Only `R/engine*.R` call it, and documents what each routine takes.

// The items that extendr generates have no docs.
#![allow(missing_docs)]

mod boundary;
mod callbacks;
mod copies;
mod explain;
mod fingerprint;
mod fit;
mod folds;
mod forest;
mod inputs;
mod jumps;
mod links;
mod missing;
mod neighbours;
mod new_rows;
mod parts;
mod record;
mod stored;
mod survival;
mod tree_reader;
mod tree_writer;
mod tune;
mod vectors;

extendr_api::extendr_module! {
    mod ironbark;
    use boundary;
    use copies;
    use explain;
    use fingerprint;
    use fit;
    use folds;
    use forest;
    use links;
    use missing;
    use neighbours;
    use parts;
    use stored;
    use survival;
    use tune;
}
