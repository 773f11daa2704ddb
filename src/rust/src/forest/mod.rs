//! The routines for forests. `R/engine-forest.R` documents what each takes.

mod apply;
mod plant;
mod stored;

extendr_api::extendr_module! {
    mod forest;
    use apply;
    use plant;
}
