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
