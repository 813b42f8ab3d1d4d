//! A ticket, and its row.

use std::error::Error;

use jiff::Timestamp;
use rusqlite::Row;
use rusqlite::types::{FromSql, FromSqlError, FromSqlResult, ValueRef};
use rust_decimal::Decimal;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// A problem that someone reported.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Ticket {
    /// The ticket's number.
    pub id: u64,
    /// The problem, in a line.
    #[schemars(length(min = 1, max = 200))]
    pub title: String,
    /// How soon it must be handled.
    pub priority: Priority,
    /// What it is about.
    pub labels: Vec<String>,
    /// When it must be solved.
    #[schemars(with = "Option<String>", extend("format" = "date-time"))]
    pub due: Option<Timestamp>,
    /// What solving it may cost.
    pub budget: Option<Decimal>,
    /// Whether it still needs work.
    pub open: bool,
    /// How it was solved.
    pub resolution: Option<String>,
}

/// What is known when a ticket is opened.
#[derive(Clone, Debug)]
pub struct NewTicket {
    /// The problem, in a line.
    pub title: String,
    /// How soon it must be handled.
    pub priority: Priority,
    /// What it is about.
    pub labels: Vec<String>,
    /// How to reach the reporter, as a `mailto:` or `tel:` URI. It is never read back.
    pub contact: Option<String>,
    /// When it must be solved.
    pub due: Option<Timestamp>,
    /// What solving it may cost.
    pub budget: Option<Decimal>,
}

/// How soon a ticket must be handled.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Priority {
    /// Can wait a week.
    Low,
    /// Should be handled today.
    Normal,
    /// Someone cannot work.
    Urgent,
}

impl Ticket {
    pub(super) fn from_row(row: &Row<'_>) -> rusqlite::Result<Self> {
        let resolution: Option<String> = row.get("resolution")?;
        Ok(Self {
            id: row.get::<_, i64>("id")?.unsigned_abs(),
            title: row.get("title")?,
            priority: row.get("priority")?,
            labels: parsed(row, "labels", |json| serde_json::from_str(json))?.unwrap_or_default(),
            due: parsed(row, "due", str::parse)?,
            budget: parsed(row, "budget", str::parse)?,
            open: resolution.is_none(),
            resolution,
        })
    }
}

fn parsed<T, E: Error + Send + Sync + 'static>(
    row: &Row<'_>,
    column: &str,
    parse: impl FnOnce(&str) -> Result<T, E>,
) -> rusqlite::Result<Option<T>> {
    let text: Option<String> = row.get(column)?;
    Ok(text
        .as_deref()
        .map(parse)
        .transpose()
        .map_err(FromSqlError::other)?)
}

impl Priority {
    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Low => "low",
            Self::Normal => "normal",
            Self::Urgent => "urgent",
        }
    }
}

impl FromSql for Priority {
    fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
        let name = value.as_str()?;
        let all = [Self::Low, Self::Normal, Self::Urgent];
        all.into_iter()
            .find(|priority| priority.name() == name)
            .ok_or(FromSqlError::InvalidType)
    }
}
