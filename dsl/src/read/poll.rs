//! `poll`, in a request.

use super::Reader;
use super::keys::{Keys, POLL};
use crate::diagnostic::Code;
use crate::model::header::is_token;
use crate::model::{JobResult, JobRoute, JobSource, JobTotal, Poll, Request};
use crate::yaml::Node;

impl Reader<'_> {
    /// `request` is the one that starts the job, unless its route was a mistake.
    pub(super) fn poll(&mut self, node: &Node, request: Option<&Request>) -> Option<Poll> {
        let keys = match node.as_bool() {
            Some(false) => return None,
            Some(true) => Keys::none(node, &POLL),
            None => self.keys(node, node.span, &POLL),
        };
        let mistakes = self.found.len();
        let pointer = |reader: &mut Self, key: &str| {
            (reader.optional(&keys, key, Self::pointer)).map(|pointer| pointer.value)
        };
        let values = |reader: &mut Self, key: &str| {
            reader.one_or_more(keys.get(key), |reader, node| Some(reader.text(node)?.value))
        };
        let poll = Poll {
            source: self.job_source(&keys),
            route: self.optional(&keys, "route", Self::job_read),
            status: pointer(self, "status"),
            done: values(self, "done"),
            failed: values(self, "failed"),
            progress: pointer(self, "progress"),
            total: self.optional(&keys, "total", Self::job_total),
            message: pointer(self, "message"),
            every: self.optional(&keys, "every", Self::duration),
            result: self.optional(&keys, "result", Self::job_result),
            cancel: self.optional(&keys, "cancel", Self::job_cancel),
        };
        if self.found.len() == mistakes && keys.iter().all(|(.., node)| !node.is_invalid()) {
            self.check_statuses(&keys, &poll);
            if let Some(request) = request {
                self.check_variables(&keys, &poll, request);
            }
        }
        Some(poll)
    }

    fn job_source(&mut self, keys: &Keys) -> Option<JobSource> {
        Some(match self.only_one(keys, &["pointer", "header"]) {
            Some("pointer") => {
                JobSource::Pointer(self.optional(keys, "pointer", Self::pointer)?.value)
            }
            Some(key) => {
                let expected = ("a header's name", "write one such as `Location`");
                JobSource::Header(self.text_that(keys.get(key)?, is_token, expected)?.value)
            }
            None if keys.has("route") => return None,
            None => JobSource::Header("Location".to_owned()),
        })
    }

    fn job_route(&mut self, node: &Node) -> Option<JobRoute> {
        let route = self.route(node)?;
        Some(JobRoute {
            method: route.method,
            path: Some(route.path),
            variables: route.variables,
        })
    }

    fn job_read(&mut self, node: &Node) -> Option<JobRoute> {
        let route = Some(self.job_route(node)?).filter(|route| route.method == "GET");
        let help = "it may be sent many times, so it must only read";
        route.or_else(|| self.bad_value(node, "a GET", help))
    }

    fn job_total(&mut self, node: &Node) -> Option<JobTotal> {
        Some(match node.as_number() {
            Some(_) => JobTotal::Fixed(self.count_within(node, 1..=u32::MAX.into())?),
            None => JobTotal::Pointer(self.pointer(node)?.value),
        })
    }

    fn job_result(&mut self, node: &Node) -> Option<JobResult> {
        Some(match node.text().is_some_and(|text| text.contains(" /")) {
            true => JobResult::Route(self.job_read(node)?),
            false => JobResult::Pointer(self.pointer(node)?.value),
        })
    }

    fn job_cancel(&mut self, node: &Node) -> Option<JobRoute> {
        match node.text() {
            Some(method @ ("DELETE" | "POST")) => Some(JobRoute {
                method: method.to_owned(),
                path: None,
                variables: Vec::new(),
            }),
            _ => self.job_route(node),
        }
    }

    fn check_statuses(&mut self, keys: &Keys, poll: &Poll) {
        if poll.status.is_none() {
            self.misplaced(keys, "done", "beside `status`");
            self.misplaced(keys, "failed", "beside `status`");
        } else if poll.done.is_empty() {
            let help = "add the statuses of a job that has succeeded, as in `done: [finished]`";
            self.missing(keys, "`done`, since it has `status`", help);
        }
        if poll.progress.is_none() {
            self.misplaced(keys, "total", "beside `progress`");
        }
        let both = poll.failed.iter().find(|one| poll.done.contains(one));
        if let Some((status, span)) = both.zip(keys.span_of("failed")) {
            let error = Code::BadRequest.error(format!("`{status}` is both `done` and `failed`"));
            self.report(error.at(span, ""));
        }
    }

    fn check_variables(&mut self, keys: &Keys, poll: &Poll, request: &Request) {
        let result = match &poll.result {
            Some(JobResult::Route(route)) => Some(route),
            _ => None,
        };
        let routes = poll.route.iter().chain(result).chain(&poll.cancel);
        let has_id = poll.source.is_some() && poll.route.is_some();
        let mut uses_id = false;
        for variable in routes.flat_map(|route| &route.variables) {
            if has_id && variable.value == Poll::JOB {
                uses_id = true;
            } else if !(request.variables.iter()).any(|own| own.value == variable.value) {
                let error = Code::PathMismatch.error(format!("nothing fills `{variable}`"));
                let help = "use a variable of the request's own path; or `{job}`, for the id that \
                            `pointer` or `header` finds when `poll` has a `route`";
                return self.report(error.at(variable.span, "").help(help));
            }
        }
        if let Some(span) = keys.span_of("route").filter(|_| has_id && !uses_id) {
            let error = Code::PathMismatch.error("no route takes the job's id");
            let help = "write `{job}` where it goes, as in `GET /jobs/{job}`";
            self.report(error.at(span, "").help(help));
        }
    }
}
