//! Writes a JSON string just as serde_json does, many bytes at a time.

use std::io::Write as _;

const ONES: u64 = u64::MAX / 0xFF;

/// Whether the next item or member is not the first.
#[inline(always)]
pub(super) fn needs_comma(json: &[u8]) -> bool {
    !matches!(json.last(), Some(b'{' | b'['))
}

/// Appends the text as a string. A key gets the comma before it and the colon after it.
#[inline(always)]
pub(super) fn push_string(json: &mut Vec<u8>, text: &str, is_key: bool) {
    let text = text.as_bytes();
    // With the room there already, the short paths need no code to grow the buffer.
    let is_done = json.capacity() - json.len() >= ROOM
        && match text.len() {
            ..4 => push_short::<2>(json, text, is_key),
            4..8 => push_short::<4>(json, text, is_key),
            8..16 => push_short::<8>(json, text, is_key),
            16..=32 => push_short::<16>(json, text, is_key),
            _ => false,
        };
    if !is_done {
        push_any(json, text, is_key);
    }
}

/// For the longest short text, its quotes, a comma and a colon.
const ROOM: usize = 48;

/// Copies a text of `N` to twice `N` bytes as two blocks that may overlap, which needs no loop and
/// no call. It declines one that needs an escape.
#[inline(always)]
fn push_short<const N: usize>(json: &mut Vec<u8>, text: &[u8], is_key: bool) -> bool {
    let (Some(&first), Some(&last)) = (text.first_chunk::<N>(), text.last_chunk::<N>()) else {
        return false;
    };
    if !is_plain(first, last) {
        return false;
    }
    let (start, comma) = (json.len(), is_key && needs_comma(json));
    json.extend_from_slice(&[b'"'; ROOM]);
    let room = &mut json[start..][..ROOM];
    room[0] = if comma { b',' } else { b'"' };
    let from = 1 + usize::from(comma);
    let to = from + text.len();
    room[from..][..N].copy_from_slice(&first);
    room[to - N..to].copy_from_slice(&last);
    room[to + 1] = b':';
    json.truncate(start + to + 1 + usize::from(is_key));
    true
}

#[inline(always)]
fn is_plain<const N: usize>(first: [u8; N], last: [u8; N]) -> bool {
    let mut both = [b' '; 32];
    both[..N].copy_from_slice(&first);
    both[N..2 * N].copy_from_slice(&last);
    let words = both.as_chunks().0.iter().take(N.div_ceil(4));
    words.fold(0, |all, word| all | marks(*word)) == 0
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

fn first_to_escape(text: &[u8]) -> Option<usize> {
    let (words, tail) = text.as_chunks();
    for (index, word) in words.iter().enumerate() {
        if let marks @ 1.. = marks(*word) {
            return Some(index * 8 + marks.trailing_zeros() as usize / 8);
        }
    }
    if text.last_chunk().is_some_and(|last| marks(*last) == 0) {
        return None;
    }
    let in_tail = (tail.iter()).position(|byte| matches!(byte, ..0x20 | b'"' | b'\\'));
    Some(words.len() * 8 + in_tail?)
}

#[inline(never)]
fn push_any(json: &mut Vec<u8>, mut text: &[u8], is_key: bool) {
    json.reserve(text.len() + ROOM);
    if is_key && needs_comma(json) {
        json.push(b',');
    }
    json.push(b'"');
    while let Some(at) = first_to_escape(text) {
        json.extend_from_slice(&text[..at]);
        match text[at] {
            byte @ (b'"' | b'\\') => json.extend_from_slice(&[b'\\', byte]),
            b'\n' => json.extend_from_slice(b"\\n"),
            b'\r' => json.extend_from_slice(b"\\r"),
            b'\t' => json.extend_from_slice(b"\\t"),
            0x08 => json.extend_from_slice(b"\\b"),
            0x0C => json.extend_from_slice(b"\\f"),
            control => _ = write!(json, "\\u{control:04x}"),
        }
        text = &text[at + 1..];
    }
    json.extend_from_slice(text);
    json.push(b'"');
    if is_key {
        json.push(b':');
    }
}
