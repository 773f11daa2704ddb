//! The routines for forests. `R/engine-forest.R` documents what each takes.

mod apply;
mod ensemble;
mod figures;
mod plant;
mod score;

pub use ensemble::{Ensemble, filled, filled_and};

extendr_api::extendr_module! {
    mod forest;
    use apply;
    use figures;
    use plant;
    use score;
    use ensemble;
}
