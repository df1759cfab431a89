//! Which of a store's errors may pass, and how long each kind is waited for.

use std::{error::Error as _, io, iter, time::Duration};

use object_store::{Error, client::HttpError};

/// A store that has never answered may be starting, but more likely its address is wrong.
const FIRST_ANSWER: Duration = Duration::from_secs(30);
/// A store that is starting again may refuse keys or deny its buckets for a moment.
const REFUSAL: Duration = Duration::from_secs(10);

/// How long a call is tried again when it fails in this way.
pub fn patience(error: &Error, has_answered: bool) -> Duration {
    match (may_pass(error), has_answered) {
        (true, true) => Duration::MAX,
        (true, false) => FIRST_ANSWER,
        (false, true) => REFUSAL,
        (false, false) => Duration::ZERO,
    }
}

fn may_pass(error: &Error) -> bool {
    use io::ErrorKind::{InvalidFilename, IsADirectory, NotADirectory, PermissionDenied, ReadOnlyFilesystem};
    let causes = || iter::successors(error.source(), |&cause| cause.source());
    if causes().any(<dyn std::error::Error>::is::<HttpError>) {
        return true;
    }
    if let Some(cause) = causes().find_map(|cause| cause.downcast_ref::<io::Error>()) {
        return ![PermissionDenied, ReadOnlyFilesystem, NotADirectory, IsADirectory, InvalidFilename]
            .contains(&cause.kind());
    }
    // The library keeps the type that holds the status to itself.
    let status =
        error.to_string().split_once("status code: ").and_then(|(_, rest)| rest.get(..3)?.parse().ok());
    matches!(status, Some(408 | 429 | 500 | 502..600))
}

/// Whether the object is missing, and not its whole bucket.
pub fn is_missing(error: &Error) -> bool {
    matches!(error, Error::NotFound { .. }) && !error.to_string().contains("NoSuchBucket")
}
