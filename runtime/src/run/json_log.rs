//! The log as one flat JSON object to a line.
//!
//! The library's own format would give a request's span the key `name` twice.

use std::fmt;

use serde_json::{Map, Value};
use tracing::{Event, Level, Subscriber};
use tracing_subscriber::fmt::format::{JsonFields, Writer};
use tracing_subscriber::fmt::time::{FormatTime, SystemTime};
use tracing_subscriber::fmt::{FmtContext, FormatEvent, FormatFields, FormattedFields};
use tracing_subscriber::registry::LookupSpan;

pub(super) struct JsonLines;

impl<S: Subscriber + for<'a> LookupSpan<'a>> FormatEvent<S, JsonFields> for JsonLines {
    fn format_event(
        &self,
        context: &FmtContext<'_, S, JsonFields>,
        mut writer: Writer<'_>,
        event: &Event<'_>,
    ) -> fmt::Result {
        let parse =
            |text: &str| serde_json::from_str::<Map<String, Value>>(text).unwrap_or_default();
        let mut fields = Map::new();
        for span in context
            .event_scope()
            .into_iter()
            .flat_map(|scope| scope.from_root())
        {
            let extensions = span.extensions();
            if let Some(of_span) = extensions.get::<FormattedFields<JsonFields>>() {
                fields.extend(parse(&of_span.fields));
            }
        }
        let mut own = String::new();
        context
            .field_format()
            .format_fields(Writer::new(&mut own), event)?;
        fields.extend(parse(&own));
        // Some of OpenTelemetry's events have only a name.
        let unworded = || event.metadata().name().into();
        fields.entry("message").or_insert_with(unworded);
        fields.insert("target".to_owned(), event.metadata().target().into());
        writer.write_str(&line(*event.metadata().level(), fields))
    }
}

pub(super) fn line(level: Level, mut fields: Map<String, Value>) -> String {
    let mut now = String::new();
    let _ = SystemTime.format_time(&mut Writer::new(&mut now));
    fields.insert("timestamp".to_owned(), now.into());
    fields.insert("level".to_owned(), level.as_str().into());
    format!("{}\n", Value::Object(fields))
}
