//! Builds a [`Node`] from JSON text, in about half the instructions that a serde visitor takes.
//!
//! It only tells good text from bad. serde_json reads the escapes, and says what is wrong.

use std::borrow::Cow;

use crate::number::EXACT_FLOATS_END;
use crate::{Member, Node, Number};

/// Any number of this many digits fits an `i64`.
const SAFE_DIGITS: usize = 18;

pub(crate) fn scan(text: &str, max_nesting: usize) -> Option<Node<'_>> {
    let mut scanner = Scanner { text, at: 0 };
    let node = scanner.value(max_nesting)?;
    scanner.token().is_none().then_some(node)
}

struct Scanner<'a> {
    text: &'a str,
    at: usize,
}

impl<'a> Scanner<'a> {
    /// Inlined, so that a scalar is built where it will stay.
    #[inline(always)]
    fn value(&mut self, levels_left: usize) -> Option<Node<'a>> {
        Some(match self.token()? {
            b'"' => Node::String(self.string()?),
            b'{' => Node::Object(self.members(levels_left.checked_sub(1)?)?),
            b'[' => Node::Array(self.items(levels_left.checked_sub(1)?)?),
            b't' => self.word("rue", Node::Bool(true))?,
            b'f' => self.word("alse", Node::Bool(false))?,
            b'n' => self.word("ull", Node::Null)?,
            first => Node::Number(self.number(first)?),
        })
    }

    fn members(&mut self, levels_left: usize) -> Option<Vec<Member<'a>>> {
        if self.is_at(b'}') {
            return Some(Vec::new());
        }
        let mut members = Vec::with_capacity(4);
        loop {
            self.expect(b'"')?;
            let key = self.string()?;
            self.expect(b':')?;
            members.push(Member::new(key, self.value(levels_left)?));
            match self.token()? {
                b',' => {}
                end => return (end == b'}').then_some(members),
            }
        }
    }

    fn items(&mut self, levels_left: usize) -> Option<Vec<Node<'a>>> {
        let mut items = Vec::new();
        if self.is_at(b']') {
            return Some(items);
        }
        loop {
            items.push(self.value(levels_left)?);
            match self.token()? {
                b',' => {}
                end => return (end == b']').then_some(items),
            }
        }
    }

    /// Begins after the opening quote.
    #[inline(always)]
    fn string(&mut self) -> Option<Cow<'a, str>> {
        let start = self.at;
        self.at = plain_end(self.text.as_bytes(), start);
        if self.peek()? != b'"' {
            return self.escaped_string(start - 1).map(Cow::Owned);
        }
        self.at += 1;
        self.text.get(start..self.at - 1).map(Cow::Borrowed)
    }

    #[cold]
    fn escaped_string(&mut self, quote: usize) -> Option<String> {
        let mut values = serde_json::Deserializer::from_str(self.text.get(quote..)?).into_iter();
        let string = values.next()?.ok()?;
        self.at = quote + values.byte_offset();
        Some(string)
    }

    fn number(&mut self, first: u8) -> Option<Number> {
        let start = self.at - 1;
        let is_negative = first == b'-';
        self.at = start + usize::from(is_negative);
        let whole = self.digits()?;
        if let [b'0', _, ..] = whole {
            return None;
        }
        if whole.len() > SAFE_DIGITS || matches!(self.peek(), Some(b'.' | b'e' | b'E')) {
            return self.long_number(start);
        }
        let magnitude = whole
            .iter()
            .fold(0, |sum, digit| sum * 10 + i64::from(digit - b'0'));
        Some(match (is_negative, magnitude) {
            (false, _) => Number::Unsigned(magnitude.unsigned_abs()),
            (true, 0) => Number::Float(-0.0),
            (true, _) => Number::Signed(-magnitude),
        })
    }

    /// Begins after the whole part.
    fn long_number(&mut self, start: usize) -> Option<Number> {
        if self.skip(b".") {
            self.digits()?;
        }
        if self.skip(b"eE") {
            self.skip(b"+-");
            self.digits()?;
        }
        let text = self.text.get(start..self.at)?;
        let float = text.parse().ok().filter(|float: &f64| float.is_finite())?;
        // `9007199254740993.0` is an integer that a float rounds.
        let exact = (float.abs() >= EXACT_FLOATS_END).then(|| Number::exact_integer(text));
        exact.flatten().or(Some(Number::Float(float)))
    }

    /// One or more.
    fn digits(&mut self) -> Option<&'a [u8]> {
        let rest = self.rest();
        let count = rest.iter().take_while(|byte| byte.is_ascii_digit()).count();
        self.at += count;
        rest.get(..count).filter(|_| count > 0)
    }

    fn word(&mut self, ending: &str, node: Node<'a>) -> Option<Node<'a>> {
        let is_right = self.rest().starts_with(ending.as_bytes());
        self.at += ending.len();
        is_right.then_some(node)
    }

    /// Takes the next byte that is not white space.
    #[inline(always)]
    fn token(&mut self) -> Option<u8> {
        loop {
            let byte = self.peek()?;
            self.at += 1;
            if byte > b' ' || !matches!(byte, b' ' | b'\t' | b'\r' | b'\n') {
                return Some(byte);
            }
        }
    }

    fn expect(&mut self, token: u8) -> Option<()> {
        (self.token()? == token).then_some(())
    }

    /// Takes the next token if it is this one.
    fn is_at(&mut self, token: u8) -> bool {
        let before = self.at;
        let is_at = self.expect(token).is_some();
        if !is_at {
            self.at = before;
        }
        is_at
    }

    fn skip(&mut self, choices: &[u8]) -> bool {
        let is_there = self.peek().is_some_and(|byte| choices.contains(&byte));
        self.at += usize::from(is_there);
        is_there
    }

    fn peek(&self) -> Option<u8> {
        self.text.as_bytes().get(self.at).copied()
    }

    fn rest(&self) -> &'a [u8] {
        self.text.as_bytes().get(self.at..).unwrap_or_default()
    }
}

/// The place of the next quote, backslash or control character. It looks at eight bytes at a time.
#[inline(always)]
pub fn plain_end(bytes: &[u8], mut at: usize) -> usize {
    const ONES: u64 = u64::MAX / 0xFF;
    while let Some(word) = bytes.get(at..).and_then(<[u8]>::first_chunk) {
        let word = u64::from_le_bytes(*word);
        // With its second bit flipped, a quote comes just after the control characters.
        let low = (word ^ (ONES * 2)).wrapping_sub(ONES * 0x21);
        let backslash = (word ^ (ONES * u64::from(b'\\'))).wrapping_sub(ONES);
        let found = (low | backslash) & !word & (ONES << 7);
        if found != 0 {
            return at + found.trailing_zeros() as usize / 8;
        }
        at += 8;
    }
    while !matches!(bytes.get(at), None | Some(..b' ' | b'"' | b'\\')) {
        at += 1;
    }
    at
}

#[cfg(test)]
mod tests {
    use serde_json::Value;

    use super::*;

    const SAMPLE: &str = r#" {"a":[1,-20,0,-0,1.5,2E+3,-7e-2,true,false,null,[],{ }],
        "long key with no escape":"é\u00e9\ud83d\ude00\n\"x", "":{"b":"plain é text"}} "#;

    fn assert_agrees(text: &str) {
        let expected = serde_json::from_str::<Value>(text).ok();
        let expected = expected.map(|value| Node::from(value).fingerprint());
        // Through a `Value`, which keeps the last of two equal keys.
        let scanned = scan(text, 64).map(|node| Node::from(node.to_value()).fingerprint());
        assert_eq!(scanned, expected, "{text:?}");
    }

    #[test]
    fn agrees_with_serde_json_on_every_small_change_to_a_sample() {
        assert!(scan(SAMPLE, 64).is_some());
        for (at, replaced) in SAMPLE.char_indices() {
            let (before, after) = SAMPLE.split_at(at);
            let rest = &after[replaced.len_utf8()..];
            assert_agrees(before);
            assert_agrees(&format!("{before}{rest}"));
            for new in ('\0'..='\u{80}').chain(['\u{a0}', '\u{feff}']) {
                assert_agrees(&format!("{before}{new}{after}"));
                assert_agrees(&format!("{before}{new}{rest}"));
            }
        }
    }

    #[test]
    fn agrees_with_serde_json_at_the_edges_of_numbers() {
        let edges = "999999999999999999 9223372036854775807 9223372036854775808 \
            18446744073709551615 18446744073709551616 1e308 1e309 1e-400 0.0 0e0 00 1. .1 1e +1";
        for number in edges.split(' ') {
            assert_agrees(number);
            assert_agrees(&format!("-{number}"));
        }
    }
}
