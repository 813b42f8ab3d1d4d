//! Makes half-typed YAML readable, so that an editor can find its way in the rest.

use super::{MOST_MENDED_LINES, build};
use crate::source::FileId;

/// The parser may notice a mistake this many lines after it.
const LOOK_BACK: usize = 8;

/// `text`, with its broken lines completed at their ends or else emptied. What stays keeps its line and column.
pub fn mend(text: &str) -> String {
    let mut lines: Vec<String> = text.split('\n').map(str::to_owned).collect();
    let mut broken = first_broken(&lines);
    for _ in 0..MOST_MENDED_LINES {
        let Some(index) = broken else { break };
        let Some((mended, text, next)) = best_repair(&mut lines, index) else {
            lines.truncate(index);
            break;
        };
        (lines[mended], broken) = (text, next);
    }
    lines.join("\n")
}

/// The line at which the parser stops, from 0.
fn first_broken(lines: &[String]) -> Option<usize> {
    let text = lines.join("\n");
    let offset = build::build(&text, FileId::default(), &[]).err()?.offset;
    Some(
        text.bytes()
            .take(offset)
            .filter(|byte| *byte == b'\n')
            .count(),
    )
}

/// The change that takes the parser furthest past the line `broken`: which line, its text, and the next broken one.
fn best_repair(lines: &mut [String], broken: usize) -> Option<(usize, String, Option<usize>)> {
    let written = (0..=broken)
        .rev()
        .filter(|index| !lines[*index].trim().is_empty());
    let suspects: Vec<usize> = written.take(LOOK_BACK).collect();
    let repairs: [fn(&str) -> String; 3] = [closed, |line| format!("{line}:"), |_| String::new()];
    let (mut best, mut furthest) = (None, broken);
    for repair in repairs {
        for &index in &suspects {
            let repaired = repair(&lines[index]);
            if repaired == lines[index] {
                continue;
            }
            let original = std::mem::replace(&mut lines[index], repaired);
            let next = first_broken(lines);
            let repaired = std::mem::replace(&mut lines[index], original);
            match next {
                None => return Some((index, repaired, None)),
                Some(line) if line > furthest => {
                    (best, furthest) = (Some((index, repaired, next)), line)
                }
                Some(_) => {}
            }
        }
    }
    best
}

/// The line, with the quote and brackets that it leaves open closed.
fn closed(line: &str) -> String {
    let mut closers = Vec::new();
    let mut previous = ' ';
    for character in line.chars() {
        match (closers.last(), character) {
            (Some(&closer), _) if closer == character => drop(closers.pop()),
            (Some('"' | '\''), _) => {}
            (_, '"' | '\'') if matches!(previous, ' ' | '[' | '{' | ',') => closers.push(character),
            (_, '[') => closers.push(']'),
            (_, '{') => closers.push('}'),
            _ => {}
        }
        previous = character;
    }
    line.chars().chain(closers.into_iter().rev()).collect()
}
