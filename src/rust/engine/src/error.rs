//! The one error type.

/// Why a job gave no result.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// The job was cancelled, or a user's callback failed.
    #[error("the job was stopped")]
    Stopped,
    /// The data or the settings cannot be used.
    #[error("{0}")]
    Input(String),
    /// A stored tree is not one that the engine could have grown.
    #[error("the fit is damaged: {0}")]
    Damaged(String),
    /// The job needs more than the machine or the index type can give.
    #[error("{0}")]
    TooLarge(String),
}

/// The result of a job.
pub type Result<T> = std::result::Result<T, Error>;

/// Fails with [`Error::Input`] unless `holds`.
pub(crate) fn require(holds: bool, otherwise: &str) -> Result<()> {
    if holds { Ok(()) } else { Err(Error::Input(otherwise.to_owned())) }
}

/// Checks that `bytes` more could be allocated now.
///
/// A failed allocation aborts the process, so large jobs ask before they start.
pub fn require_memory(bytes: usize) -> Result<()> {
    let mut trial = Vec::<u8>::new();
    let outcome = trial.try_reserve_exact(bytes);
    std::hint::black_box(&trial);
    outcome.map_err(|_| {
        let gigabytes = bytes as f64 / 1e9;
        Error::TooLarge(format!(
            "this needs about {gigabytes:.2} GB of memory, which is not available"
        ))
    })
}
