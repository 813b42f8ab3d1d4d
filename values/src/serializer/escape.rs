//! Escapes the text of a JSON string just as serde_json does, looking at eight bytes at a time.

use std::fmt::Write as _;

const ONES: u64 = u64::MAX / 0xFF;

/// Appends the text, without quotes around it.
#[inline(always)]
pub(super) fn push_escaped(json: &mut String, text: &str) {
    if needs_escapes(text.as_bytes()) {
        push_with_escapes(json, text);
    } else {
        json.push_str(text);
    }
}

/// Not zero if a byte needs an escape. The lowest bit that is set lies in the first such byte.
#[inline(always)]
fn marks(word: [u8; 8]) -> u64 {
    let word = u64::from_le_bytes(word);
    // The flipped bit puts the quote next to the control characters, so one test finds both.
    let quotes_and_controls = (word ^ (ONES * 0x02)).wrapping_sub(ONES * 0x21);
    let backslashes = (word ^ (ONES * u64::from(b'\\'))).wrapping_sub(ONES);
    (quotes_and_controls | backslashes) & !word & (ONES * 0x80)
}

/// Words overlap where the length is no multiple of eight, which spares a loop over the last bytes.
#[inline(always)]
fn needs_escapes(bytes: &[u8]) -> bool {
    if let Some(last) = bytes.last_chunk() {
        return marks(*last) != 0 || bytes.as_chunks().0.iter().any(|word| marks(*word) != 0);
    }
    let word = match (bytes.first_chunk(), bytes.last_chunk()) {
        (Some(first), Some(last)) => {
            u64::from(u32::from_le_bytes(*first)) << 32 | u64::from(u32::from_le_bytes(*last))
        }
        _ => (bytes.iter()).fold(ONES * 0x20, |word, byte| word << 8 | u64::from(*byte)),
    };
    marks(word.to_le_bytes()) != 0
}

fn first_to_escape(bytes: &[u8]) -> Option<usize> {
    let (words, tail) = bytes.as_chunks();
    for (index, word) in words.iter().enumerate() {
        if let marks @ 1.. = marks(*word) {
            return Some(index * 8 + marks.trailing_zeros() as usize / 8);
        }
    }
    let in_tail = (tail.iter()).position(|byte| matches!(byte, ..0x20 | b'"' | b'\\'));
    Some(words.len() * 8 + in_tail?)
}

#[inline(never)]
fn push_with_escapes(json: &mut String, mut text: &str) {
    while let Some(at) = first_to_escape(text.as_bytes()) {
        json.push_str(&text[..at]);
        match text.as_bytes()[at] {
            b'"' => json.push_str("\\\""),
            b'\\' => json.push_str("\\\\"),
            b'\n' => json.push_str("\\n"),
            b'\r' => json.push_str("\\r"),
            b'\t' => json.push_str("\\t"),
            0x08 => json.push_str("\\b"),
            0x0C => json.push_str("\\f"),
            control => _ = write!(json, "\\u{control:04x}"),
        }
        text = &text[at + 1..];
    }
    json.push_str(text);
}
