//! How a request waits for the job that it starts.

use std::time::Duration;

use super::Name;

/// The value of `poll`. Its texts that are no routes are JSON Pointers into a reply about the job.
#[derive(Clone, Debug, Default)]
pub struct Poll {
    /// Where the first reply names the job: by its URL, or with a `route` by its id.
    pub source: Option<JobSource>,
    pub route: Option<JobRoute>,
    /// Without it, the job runs for as long as the API answers 202.
    pub status: Option<String>,
    pub done: Vec<String>,
    pub failed: Vec<String>,
    pub progress: Option<String>,
    pub total: Option<JobTotal>,
    pub message: Option<String>,
    pub every: Option<Duration>,
    pub result: Option<JobResult>,
    pub cancel: Option<JobRoute>,
}

impl Poll {
    /// The variable of a route that takes the job's id.
    pub const JOB: &str = "job";
}

#[derive(Clone, Debug)]
pub enum JobSource {
    Pointer(String),
    Header(String),
}

/// A request about a job.
#[derive(Clone, Debug)]
pub struct JobRoute {
    pub method: String,
    /// Absent for the URL that is polled.
    pub path: Option<String>,
    pub variables: Vec<Name>,
}

#[derive(Clone, Debug)]
pub enum JobTotal {
    Fixed(u64),
    Pointer(String),
}

/// Where the result is, if it is not the last reply about the job.
#[derive(Clone, Debug)]
pub enum JobResult {
    /// To its URL.
    Pointer(String),
    Route(JobRoute),
}
