//! Lets a long last argument begin on the line of its call, as rustfmt does.
//!
//! `prettyplease` gives such an argument lines of its own, which doubles the depth of a table.

use std::borrow::Cow;

const STEP: usize = 4;
const WIDTH: usize = 100;

pub(super) fn indent(line: &str) -> usize {
    line.len() - line.trim_start_matches(' ').len()
}

/// Rewrites `f(⏎ a,⏎ &[⏎ …⏎ ],⏎)` as `f(a, &[⏎ …⏎])`.
pub(super) fn hug_last_arguments(printed: String) -> String {
    if !printed.contains("&[") {
        return printed;
    }
    let mut done: Vec<Cow<'_, str>> = Vec::new();
    for line in printed.lines() {
        let is_hugged = line.trim_start().starts_with(')') && hug(&mut done, line).is_some();
        if !is_hugged {
            done.push(line.into());
        }
    }
    done.iter().flat_map(|line| [line.as_ref(), "\n"]).collect()
}

/// Changes the end of `done`, and takes in `closing`, if they make a call of that form.
fn hug(done: &mut Vec<Cow<'_, str>>, closing: &str) -> Option<()> {
    let depth = indent(closing);
    let start = done.iter().rposition(|line| indent(line) <= depth)?;
    let (opening, arguments) = done.get(start..)?.split_first()?;
    let (last, arguments) = arguments.split_last()?;
    if arguments.is_empty() {
        let lines = short_table(opening, last, closing)?;
        done.splice(start.., lines.map(Cow::Owned));
        return Some(());
    }
    let leading = arguments
        .iter()
        .take_while(|line| line.ends_with(','))
        .count();
    let (head, body) = arguments.split_at_checked(leading + 1)?;

    let is_inner = |line: &Cow<'_, str>| indent(line) > depth + STEP;
    let ending = last.trim_start().strip_suffix(',')?;
    let is_table = head.last()?.ends_with("&[") && ending.starts_with(']');
    if !(opening.ends_with('(') && is_table && body.iter().all(is_inner))
        || head.iter().any(is_inner)
    {
        return None;
    }
    let head: Vec<_> = head.iter().map(|line| line.trim_start()).collect();
    let first = format!("{opening}{}", head.join(" "));
    if first.len() > WIDTH {
        return None;
    }
    let mut lines = vec![first];
    lines.extend(
        body.iter()
            .map(|line| line.get(STEP..).unwrap_or(line).to_owned()),
    );
    lines.push(format!(
        "{}{ending}{}",
        " ".repeat(depth),
        closing.trim_start()
    ));
    done.truncate(start);
    done.extend(lines.into_iter().map(Cow::Owned));
    Some(())
}

/// Lays out an object whose fields fit one line like any other, so that a new field is a small diff.
fn short_table(opening: &str, table: &str, closing: &str) -> Option<[String; 3]> {
    let (margin, table) = table.split_at(indent(table));
    let fields = table.strip_prefix("&[Field::")?.strip_suffix(")],")?;
    opening.ends_with("Shape::object(").then(|| {
        [
            format!("{opening}&["),
            format!("{margin}Field::{fields}),"),
            closing.replacen(')', "])", 1),
        ]
    })
}
