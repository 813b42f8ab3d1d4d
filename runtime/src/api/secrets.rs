//! Takes secrets out of what an API says, however it spells them.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use base64::Engine as _;
use base64::prelude::BASE64_STANDARD_NO_PAD;
use memchr::memchr3;
use memchr::memmem::Finder;
use serde_json::Value;

use super::styles::encode;
use crate::protocol::JsonText;

const REDACTED: &str = "[redacted]";

/// Anything shorter is all over any text.
const SHORTEST: usize = 4;

/// A shorter secret counts only as a whole word.
const SHORTEST_WITHIN_WORDS: usize = 8;

/// Such as a URL, in a URL, in JSON.
const ESCAPE_LAYERS: usize = 3;

/// Each secret, as it is and in the encodings that [`unescape`] does not undo. The shortest
/// comes first. A finder costs more to make than a small reply does to search, so they are shared.
#[derive(Clone, Default)]
pub(super) struct Secrets(Arc<Vec<Finder<'static>>>);

impl Secrets {
    pub(super) fn add(&mut self, secret: &str) {
        if secret.len() < SHORTEST {
            return;
        }
        let mut forms = vec![
            secret.into(),
            secret.replace(' ', "+").into_bytes(),
            // Many servers read a header as Latin-1.
            String::from_iter(secret.bytes().map(char::from)).into_bytes(),
        ];
        // What looks like an escape in the secret is undone with the real ones.
        forms.extend(unescape(secret.as_bytes(), |_, _| {}));
        // In a query it travels percent-encoded, and that too may come back as base64.
        forms.extend([secret, &encode(secret)].into_iter().flat_map(in_base64));
        let finders = Arc::make_mut(&mut self.0);
        for form in forms {
            if form.len() >= SHORTEST && finders.iter().all(|known| known.needle() != form) {
                let place = finders.partition_point(|known| known.needle().len() <= form.len());
                finders.insert(place, Finder::new(&form).into_owned());
            }
        }
    }

    pub(super) fn scrub_bytes<'b>(&self, bytes: &'b [u8]) -> Cow<'b, [u8]> {
        let mut found = self.find(bytes, ESCAPE_LAYERS);
        if found.is_empty() {
            return Cow::Borrowed(bytes);
        }
        found.sort_unstable_by_key(|range| range.start);
        let (mut clean, mut done) = (Vec::new(), 0);
        for range in found {
            if let Some(before) = bytes.get(done..range.start) {
                clean.extend([before, REDACTED.as_bytes()].concat());
            }
            done = done.max(range.end);
        }
        clean.extend(bytes.get(done..).unwrap_or_default());
        Cow::Owned(clean)
    }

    pub(super) fn scrub(&self, text: &str) -> String {
        match self.scrub_bytes(text.as_bytes()) {
            Cow::Borrowed(_) => text.to_owned(),
            Cow::Owned(clean) => String::from_utf8_lossy(&clean).into_owned(),
        }
    }

    /// The JSON stays valid: a number that is a secret becomes a string.
    pub(super) fn scrub_json<'j>(&self, json: Cow<'j, str>) -> Cow<'j, str> {
        if self.find(json.as_bytes(), ESCAPE_LAYERS + 1).is_empty() {
            return json;
        }
        let tokens = JsonText(&json).tokens();
        let clean = tokens.map(|token| match self.scrub_bytes(token.to_text().as_bytes()) {
            Cow::Borrowed(_) => Cow::Borrowed(token.0),
            Cow::Owned(clean) => Value::from(String::from_utf8_lossy(&clean))
                .to_string()
                .into(),
        });
        Cow::Owned(clean.collect())
    }

    fn find(&self, bytes: &[u8], layers: usize) -> Vec<Range<usize>> {
        // No escape is shorter than what it stands for.
        if (self.0.first()).is_none_or(|shortest| bytes.len() < shortest.needle().len()) {
            return Vec::new();
        }
        let is_word = |at: Option<usize>| {
            (at.and_then(|at| bytes.get(at))).is_some_and(u8::is_ascii_alphanumeric)
        };
        let mut found = Vec::new();
        for form in self.0.iter() {
            let mut from = 0;
            while let Some(next) = form.find(&bytes[from..]) {
                let place = from + next..from + next + form.needle().len();
                from = place.end;
                if place.len() >= SHORTEST_WITHIN_WORDS
                    || !is_word(place.start.checked_sub(1)) && !is_word(Some(place.end))
                {
                    found.push(place);
                }
            }
        }
        let plain = (layers > 0).then(|| unescape(bytes, |_, _| {}));
        let inner = (plain.flatten()).map_or(Vec::new(), |plain| self.find(&plain, layers - 1));
        if !inner.is_empty() {
            let mut ends = vec![(0, 0)];
            unescape(bytes, |plain, escaped| ends.push((plain, escaped)));
            let place = |at: usize| {
                let (plain, escaped) = ends[ends.partition_point(|end| end.0 <= at) - 1];
                escaped + at - plain
            };
            found.extend(inner.iter().map(|at| place(at.start)..place(at.end)));
        }
        found
    }
}

/// In both alphabets. Inside a longer text it can begin at any of three places in a group.
fn in_base64(secret: &str) -> Vec<Vec<u8>> {
    let mut forms = vec![BASE64_STANDARD_NO_PAD.encode(secret)];
    for (offset, mixed) in [(0, 0), (1, 2), (2, 3)] {
        let shifted = [&[0; 2][..offset], secret.as_bytes()].concat();
        let encoded = BASE64_STANDARD_NO_PAD.encode(&shifted);
        forms.push(encoded[mixed..shifted.len() * 4 / 3].to_owned());
    }
    let both = |form: String| [form.replace('+', "-").replace('/', "_"), form];
    forms.into_iter().flat_map(both).map(Vec::from).collect()
}

/// Undoes the escapes of URLs, JSON and HTML, if there are any. Tells where each ends, in the plain
/// and in the escaped text.
fn unescape(bytes: &[u8], mut on_escape: impl FnMut(usize, usize)) -> Option<Vec<u8>> {
    let (mut plain, mut copied, mut at) = (Vec::new(), 0, 0);
    while let Some(next) = memchr3(b'%', b'\\', b'&', &bytes[at..]) {
        at += next;
        let Some((character, length)) = escape(&bytes[at..]) else {
            at += 1;
            continue;
        };
        if copied == 0 {
            plain.reserve(bytes.len());
        }
        plain.extend_from_slice(&bytes[copied..at]);
        match bytes[at] {
            b'%' => plain.push(character as u8),
            _ => plain.extend_from_slice(character.encode_utf8(&mut [0; 4]).as_bytes()),
        }
        at += length;
        copied = at;
        on_escape(plain.len(), at);
    }
    (copied > 0).then(|| {
        plain.extend_from_slice(&bytes[copied..]);
        plain
    })
}

/// What the escape at the start of `bytes` stands for, and its length.
fn escape(bytes: &[u8]) -> Option<(char, usize)> {
    let number =
        |digits: &[u8], radix| u32::from_str_radix(str::from_utf8(digits).ok()?, radix).ok();
    let unit = |at: usize| Some(number(bytes.get(at..at + 6)?.strip_prefix(br"\u")?, 16)? as u16);
    match bytes {
        [b'%', ..] => Some((char::from_u32(number(bytes.get(1..3)?, 16)?)?, 3)),
        [b'\\', b'u', ..] => {
            let units = [unit(0), unit(6)].into_iter().map_while(|unit| unit);
            let character = char::decode_utf16(units).next()?.ok()?;
            Some((character, 6 * character.len_utf16()))
        }
        [b'\\', b'n', ..] => Some(('\n', 2)),
        [b'\\', b'r', ..] => Some(('\r', 2)),
        [b'\\', b't', ..] => Some(('\t', 2)),
        [b'\\', mark, ..] if mark.is_ascii_punctuation() => Some(((*mark).into(), 2)),
        [b'&', rest @ ..] => {
            let name = &rest[..rest.iter().take(9).position(|byte| *byte == b';')?];
            let character = match name {
                b"amp" => '&',
                b"lt" => '<',
                b"gt" => '>',
                b"quot" => '"',
                b"apos" => '\'',
                [b'#', b'x' | b'X', digits @ ..] => char::from_u32(number(digits, 16)?)?,
                [b'#', digits @ ..] => char::from_u32(number(digits, 10)?)?,
                _ => return None,
            };
            Some((character, name.len() + 2))
        }
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use base64::prelude::{BASE64_STANDARD, BASE64_URL_SAFE};

    use super::*;

    fn holding(secret: &str) -> Secrets {
        let mut secrets = Secrets::default();
        secrets.add(secret);
        secrets
    }

    #[test]
    fn every_escaped_spelling_goes() {
        let secrets = holding("k/e+y \"é😀&%41");
        for spelling in [
            "k/e+y \"é😀&%41",
            "k%2Fe%2By%20%22%C3%A9%F0%9F%98%80%26%2541",
            "k%2fe%2by+%22%c3%a9%f0%9f%98%80%26%2541",
            "k%252Fe%252By%2520%2522%25C3%25A9%25F0%259F%2598%2580%2526%252541",
            r#"k\/e\u002By \"\u00e9\ud83d\ude00\u0026%41"#,
            "k&#x2F;e&#43;y &quot;é😀&amp;%41",
        ] {
            let text = format!("%20 a\\n{spelling}&b");
            assert_eq!(secrets.scrub(&text), "%20 a\\n[redacted]&b", "{spelling}");
        }
    }

    #[test]
    fn base64_goes_wherever_the_secret_lies_in_it() {
        let secret = "s3cret?>~value~~";
        for before in ["", "a", "ab", "Bearer "] {
            for engine in [BASE64_STANDARD, BASE64_URL_SAFE] {
                let encoded = engine.encode(format!("{before}{secret}!"));
                let left = holding(secret).scrub(&encoded).replace(REDACTED, "");
                assert!(left.len() <= encoded.len() - 20, "{left}");
            }
        }
    }

    #[test]
    fn a_text_as_short_as_the_shortest_secret_is_searched() {
        let mut secrets = holding("a much longer secret");
        let before = secrets.clone();
        secrets.add("k3y!");
        assert_eq!(secrets.scrub("k3y!"), REDACTED);
        assert_eq!(secrets.scrub("k3y%21"), REDACTED);
        assert_eq!(before.scrub("k3y!"), "k3y!");
    }

    #[test]
    fn a_short_secret_goes_only_as_a_word_and_json_stays_valid() {
        let json = r#"{"1234":[1234,12345,"a\n1234 b",1.50]}"#;
        assert_eq!(
            holding("1234").scrub_json(json.into()),
            r#"{"[redacted]":["[redacted]",12345,"a\n[redacted] b",1.50]}"#
        );
    }
}
