//! The notifications that no step has read yet.

use mcp_gen_runtime::client::{ClientBuilder, Notification};
use serde_json::Value;
use tokio::sync::watch;

use crate::pattern::show;

/// How many unread notifications a failure lists.
const LISTED: usize = 5;

#[derive(Default)]
pub(super) struct Inbox(watch::Sender<Vec<Notification>>);

impl Inbox {
    pub(super) fn attach(&self, settings: ClientBuilder) -> ClientBuilder {
        let unread = self.0.clone();
        settings.on_notification(move |notification| {
            unread.send_modify(|unread| unread.push(notification.clone()))
        })
    }

    /// Waits for the oldest unread notification with this method, and with `wanted` among its params.
    pub(super) async fn take(&self, method: &str, wanted: Option<&Value>) -> Value {
        let fits = |seen: &Notification| {
            seen.method == method && wanted.is_none_or(|wanted| includes(&seen.params, wanted))
        };
        let mut changes = self.0.subscribe();
        loop {
            if let Some(notification) = self.remove(fits) {
                return notification.params;
            }
            changes.changed().await.ok();
        }
    }

    pub(super) fn mark_read(&self, notifications: &[Notification]) {
        for read in notifications {
            self.remove(|seen| seen == read);
        }
    }

    pub(super) fn unread(&self) -> Vec<String> {
        let unread = self.0.borrow();
        unread
            .iter()
            .take(LISTED)
            .map(|seen| format!("{} {}", seen.method, show(&seen.params)))
            .collect()
    }

    fn remove(&self, fits: impl Fn(&Notification) -> bool) -> Option<Notification> {
        let mut removed = None;
        self.0.send_if_modified(|unread| {
            removed = unread
                .iter()
                .position(fits)
                .map(|position| unread.remove(position));
            false
        });
        removed
    }
}

fn includes(whole: &Value, part: &Value) -> bool {
    match part {
        Value::Object(members) => members
            .iter()
            .all(|(key, part)| whole.get(key).is_some_and(|whole| includes(whole, part))),
        Value::Number(number) if number.is_f64() || whole.is_f64() => {
            whole.as_f64() == number.as_f64()
        }
        _ => whole == part,
    }
}
