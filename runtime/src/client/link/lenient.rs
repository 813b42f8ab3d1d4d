//! JSON as servers really write it.

use serde_json::Value;

const ESCAPE_LENGTH: usize = r"\uD800".len();

/// Parses a message. A broken character becomes U+FFFD rather than costing the whole reply:
/// JavaScript servers that cut a string short often cut a surrogate pair in two.
pub(super) fn parse(bytes: &[u8]) -> Option<Value> {
    serde_json::from_slice(bytes).ok().or_else(|| {
        let text = String::from_utf8_lossy(bytes);
        serde_json::from_str(&mend_surrogates(text.trim_start_matches('\u{feff}'))).ok()
    })
}

fn mend_surrogates(mut rest: &str) -> String {
    let mut mended = String::with_capacity(rest.len());
    while let Some((before, escape)) = rest.find('\\').and_then(|at| rest.split_at_checked(at)) {
        mended += before;
        let unit = |index: usize| {
            let digits = escape
                .get(index * ESCAPE_LENGTH..)?
                .strip_prefix(r"\u")?
                .get(..4)?;
            u16::from_str_radix(digits, 16).ok()
        };
        let (length, is_whole) = match (unit(0), unit(1)) {
            (Some(0xD800..=0xDBFF), Some(0xDC00..=0xDFFF)) => (2 * ESCAPE_LENGTH, true),
            (Some(0xD800..=0xDFFF), _) => (ESCAPE_LENGTH, false),
            _ => (2, true),
        };
        let Some((taken, after)) = escape.split_at_checked(length) else {
            return mended + escape;
        };
        mended += if is_whole { taken } else { "\u{fffd}" };
        rest = after;
    }
    mended + rest
}
