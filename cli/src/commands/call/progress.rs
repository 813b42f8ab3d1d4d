//! Shows a call's progress on stderr: on a terminal as one line that is drawn again, elsewhere line by line.

use std::convert::Infallible;
use std::io::{self, IsTerminal, Write};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use mcp_gen_runtime::client::{Call, ClientError, Progress};
use serde_json::json;

use super::display;
use crate::commands::connect::printable;
use crate::output;

const REDRAW: Duration = Duration::from_millis(250);
const BAR_WIDTH: usize = 20;
const ERASE_LINE: &str = "\r\x1b[2K";

/// What the line on the terminal says, while there is one. There is only one stderr.
static LINE: Mutex<Option<String>> = Mutex::new(None);

/// Prints a line that stays, of text that may be a server's.
pub(super) fn say(text: &str) {
    erase();
    output::status(printable(text));
}

/// Awaits `call`, and shows its progress meanwhile.
pub(super) async fn shown<T: 'static>(call: Call<T>, as_json: bool) -> Result<T, ClientError> {
    let is_live = !as_json && io::stderr().is_terminal() && output::is_colored(&io::stderr());
    let mut is_first = true;
    let call = call.on_progress(move |progress| {
        if as_json {
            return say(&json!(progress).to_string());
        }
        if let Some(id) = (progress.task.as_ref()).filter(|_| std::mem::take(&mut is_first)) {
            say(&format!("Following the task {id}"));
        }
        if is_live && progress.item.is_none() {
            *line() = Some(summary(progress));
        } else if progress.task.is_none() {
            say(&display::progress(progress));
        } else if let Some(message) = &progress.message {
            say(&format!("[task] {message}"));
        }
    });
    let _erased = ErasedOnDrop;
    tokio::select! {
        outcome = call.into_future() => outcome,
        never = keep_drawing(), if is_live => match never {},
    }
}

async fn keep_drawing() -> Infallible {
    let began = Instant::now();
    loop {
        if let Some(text) = &*line() {
            let seconds = began.elapsed().as_secs();
            let (minutes, seconds) = (seconds / 60, seconds % 60);
            // With wrapping off, a long line cannot leave its start behind.
            write(&format!(
                "{ERASE_LINE}\x1b[?7l{minutes}:{seconds:02} {text}\x1b[?7h"
            ));
        }
        tokio::time::sleep(REDRAW).await;
    }
}

fn summary(progress: &Progress) -> String {
    let text = match (&progress.task, progress.total) {
        (Some(_), _) => progress.message.as_deref().unwrap_or("working").to_owned(),
        (None, Some(total)) if total > 0.0 => {
            let share = (progress.progress / total).clamp(0.0, 1.0);
            let filled = "█".repeat((share * BAR_WIDTH as f64) as usize);
            format!("{filled:░<BAR_WIDTH$} {}", display::progress(progress))
        }
        (None, _) => display::progress(progress),
    };
    printable(&text).replace(['\n', '\t'], " ")
}

struct ErasedOnDrop;

impl Drop for ErasedOnDrop {
    fn drop(&mut self) {
        erase();
    }
}

/// The line comes back with the next report.
fn erase() {
    if line().take().is_some() {
        write(ERASE_LINE);
    }
}

fn line() -> MutexGuard<'static, Option<String>> {
    LINE.lock().unwrap_or_else(PoisonError::into_inner)
}

fn write(text: &str) {
    // There is nowhere left to report a failure to write to stderr.
    let _ = io::stderr().write_all(text.as_bytes());
}
