//! A shared folder or an S3 prefix, with calls that wait until it answers.

use std::{
    fs,
    path::PathBuf,
    pin::pin,
    sync::{
        Arc, OnceLock,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
    thread,
    time::{Duration, Instant},
};

use object_store::{
    ClientConfigKey, Error, ObjectStore, ObjectStoreExt, PutPayload, RetryConfig,
    aws::{AmazonS3Builder, AmazonS3ConfigKey as Key},
    local::LocalFileSystem,
    path::Path,
    prefix::PrefixStore,
};
use parking_lot::Mutex;
use serde::Serialize;

use crate::TrainError;

const RETRY_INTERVAL: Duration = Duration::from_millis(500);
/// After a stop, how long a call that fails is tried again.
const LAST_RETRIES: Duration = Duration::from_secs(3);
/// And how long one that is under way may take.
const LAST_CALLS: Duration = Duration::from_secs(20);

/// What a process has asked of the store.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct Traffic {
    pub requests: u64,
    pub bytes_sent: u64,
    pub bytes_received: u64,
}

pub struct Store {
    pub url: String,
    /// Where it is, unless it is remote.
    pub folder: Option<PathBuf>,
    pub stop: Arc<AtomicBool>,
    pub note: fn(&str),
    objects: Box<dyn ObjectStore>,
    runtime: tokio::runtime::Runtime,
    stopped: OnceLock<Instant>,
    has_been_written: AtomicBool,
    is_down: AtomicBool,
    traffic: Mutex<Traffic>,
}

impl Store {
    /// Once `stop` is set, calls soon give up. `note` is told when the store goes and comes back.
    pub fn open(url: &str, stop: Arc<AtomicBool>, note: fn(&str)) -> Result<Self, TrainError> {
        let refuse = |cause: String| TrainError::BadInput(format!("cannot use the run {url}: {cause}"));
        let (scheme, place) = url.trim().split_once("://").unwrap_or(("file", url));
        let (objects, folder): (Box<dyn ObjectStore>, _) = match scheme.to_lowercase().as_str() {
            "file" => {
                fs::create_dir_all(place).map_err(|error| refuse(error.to_string()))?;
                let files =
                    LocalFileSystem::new_with_prefix(place).map_err(|error| refuse(error.to_string()))?;
                (Box::new(files.with_fsync(true)), Some(place.into()))
            }
            "s3" => (s3(place).map_err(refuse)?, None),
            _ => return Err(refuse("it must be a folder or s3://BUCKET/PREFIX".into())),
        };
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
        Ok(Self {
            url: url.into(),
            folder,
            stop,
            note,
            objects,
            runtime: runtime.map_err(TrainError::file(url))?,
            stopped: OnceLock::new(),
            has_been_written: false.into(),
            is_down: false.into(),
            traffic: Mutex::default(),
        })
    }

    pub fn traffic(&self) -> Traffic {
        *self.traffic.lock()
    }

    /// `None` if there is no such object.
    pub fn get(&self, name: &str) -> Result<Option<Vec<u8>>, TrainError> {
        let bytes =
            self.call(async || found(async { self.objects.get(&name.into()).await?.bytes().await }.await))?;
        self.traffic.lock().bytes_received += bytes.as_ref().map_or(0, |bytes| bytes.len() as u64);
        Ok(bytes.map(Vec::from))
    }

    /// Readers see the old contents or the new, whole.
    pub fn put(&self, name: &str, bytes: Vec<u8>) -> Result<(), TrainError> {
        self.traffic.lock().bytes_sent += bytes.len() as u64;
        let payload = PutPayload::from(bytes);
        self.call(async || self.objects.put(&name.into(), payload.clone()).await)?;
        self.has_been_written.store(true, Relaxed);
        Ok(())
    }

    pub fn delete(&self, name: &str) -> Result<(), TrainError> {
        self.call(async || found(self.objects.delete(&name.into()).await)).map(drop)
    }

    /// The whole names and the sizes of a folder's objects, oldest first.
    pub fn list(&self, folder: &str) -> Result<Vec<(String, u64)>, TrainError> {
        let mut objects =
            self.call(async || self.objects.list_with_delimiter(Some(&folder.into())).await)?.objects;
        objects.sort_by_key(|object| object.last_modified);
        Ok(objects.into_iter().map(|object| (object.location.into(), object.size)).collect())
    }

    fn call<T>(&self, request: impl AsyncFn() -> Result<T, Error>) -> Result<T, TrainError> {
        let failed = |cause: &dyn std::fmt::Display| TrainError::Failed(format!("{}: {cause}", self.url));
        loop {
            self.traffic.lock().requests += 1;
            let answer = self.runtime.block_on(async {
                let mut request = pin!(request());
                loop {
                    match tokio::time::timeout(RETRY_INTERVAL, &mut request).await {
                        Err(_) if !self.has_been_stopped_for(LAST_CALLS) => {}
                        answer => return answer,
                    }
                }
            });
            let error = match answer.map_err(|_| failed(&"it did not answer"))? {
                Ok(answer) => {
                    if self.is_down.swap(false, Relaxed) {
                        (self.note)(&format!("{} answers again", self.url));
                    }
                    return Ok(answer);
                }
                Err(error) => error,
            };
            // Wrong keys or a missing bucket show at once. Later, a store that is starting up may answer so too.
            let is_refusal = matches!(
                error,
                Error::NotFound { .. } | Error::PermissionDenied { .. } | Error::Unauthenticated { .. }
            );
            let cause = error.to_string().split_whitespace().collect::<Vec<_>>().join(" ");
            if is_refusal && !self.has_been_written.load(Relaxed) || self.has_been_stopped_for(LAST_RETRIES) {
                return Err(failed(&cause));
            }
            if !self.is_down.swap(true, Relaxed) {
                (self.note)(&format!("{} has failed, and is tried until it answers: {cause}", self.url));
            }
            thread::sleep(RETRY_INTERVAL);
        }
    }

    fn has_been_stopped_for(&self, time: Duration) -> bool {
        self.stop.load(Relaxed) && self.stopped.get_or_init(Instant::now).elapsed() > time
    }
}

fn found<T>(answer: Result<T, Error>) -> Result<Option<T>, Error> {
    match answer {
        Err(Error::NotFound { .. }) => Ok(None),
        answer => answer.map(Some),
    }
}

fn s3(place: &str) -> Result<Box<dyn ObjectStore>, String> {
    let (bucket, prefix) = place.split_once('/').unwrap_or((place, ""));
    let builder = AmazonS3Builder::from_env();
    // Without keys, the library would go looking for a cloud's metadata service.
    if bucket.is_empty() || builder.get_config_value(&Key::AccessKeyId).is_none() {
        return Err(
            "S3 needs a bucket, and AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY in the environment".into()
        );
    }
    let store = builder
        .with_bucket_name(bucket)
        .with_allow_http(true)
        .with_config(Key::Client(ClientConfigKey::Timeout), "5m")
        .with_retry(RetryConfig { max_retries: 0, ..RetryConfig::default() })
        .build();
    Ok(Box::new(PrefixStore::new(store.map_err(|error| error.to_string())?, Path::from(prefix))))
}
