//! Checks a reply's JSON and puts it on one line, in one pass. Text that needs no change is not copied.

use std::borrow::Cow;

use mcp_gen_values::plain_end;
use serde::de::IgnoredAny;
use serde_json::Value;

use crate::protocol::JsonText;
use crate::value::{DEFAULT_NESTING, Member, Node};

/// With no white space, only the escapes that JSON needs, and every number as it came.
/// Half a surrogate pair becomes U+FFFD.
pub(super) fn compact(text: &str) -> serde_json::Result<Cow<'_, str>> {
    let mut pass = Pass::over(text);
    let end = pass.value(0, DEFAULT_NESTING);
    if end.is_some_and(|end| pass.skip_space(end) == text.len()) {
        return Ok(pass.finish());
    }
    // The pass only tells good text from bad.
    serde_json::from_str::<IgnoredAny>(text)?;
    let reason = format!("nested deeper than {DEFAULT_NESTING} levels");
    Err(serde::de::Error::custom(reason))
}

/// [`compact`] JSON, without the members that `node` has lost since it was read from it.
pub(super) fn trimmed<'a>(json: &'a str, node: &Node<'_>) -> Option<Cow<'a, str>> {
    let mut pass = Pass::over(json);
    pass.keep(0, node)?;
    Some(pass.finish())
}

/// Each method takes the place where something begins, and gives the place after it.
struct Pass<'a> {
    text: &'a str,
    /// What `text[..done]` has become.
    changed: String,
    done: usize,
}

impl<'a> Pass<'a> {
    fn over(text: &'a str) -> Self {
        Self {
            text,
            changed: String::new(),
            done: 0,
        }
    }

    fn finish(mut self) -> Cow<'a, str> {
        if self.done == 0 {
            return self.text.into();
        }
        self.changed += &self.text[self.done..];
        self.changed.into()
    }

    #[inline(always)]
    fn leave_out(&mut self, start: usize, end: usize) -> usize {
        if self.done == 0 {
            self.changed.reserve(self.text.len());
        }
        self.changed += &self.text[self.done..start];
        self.done = end;
        end
    }

    /// Inlined, so that only an array or an object costs a call.
    #[inline(always)]
    fn value(&mut self, at: usize, levels_left: usize) -> Option<usize> {
        let word = |pass: &Self, at: usize, word: &[u8]| {
            pass.rest(at).starts_with(word).then_some(at + word.len())
        };
        match self.token(at)? {
            (at, b'"') => self.string(at),
            (at, b'{') => self.members(at, levels_left.checked_sub(1)?),
            (at, b'[') => self.items(at, levels_left.checked_sub(1)?),
            (at, b't') => word(self, at, b"true"),
            (at, b'f') => word(self, at, b"false"),
            (at, b'n') => word(self, at, b"null"),
            (at, first) => self.number(at + usize::from(first == b'-')),
        }
    }

    fn members(&mut self, open: usize, levels_left: usize) -> Option<usize> {
        let mut at = match self.token(open + 1)? {
            (at, b'}') => return Some(at + 1),
            (at, _) => at,
        };
        loop {
            at = self.expect(at, b'"')?;
            at = self.string(at)?;
            at = self.expect(at, b':')?;
            at = self.value(at + 1, levels_left)?;
            match self.token(at)? {
                (comma, b',') => at = comma + 1,
                (at, end) => return (end == b'}').then_some(at + 1),
            }
        }
    }

    fn items(&mut self, open: usize, levels_left: usize) -> Option<usize> {
        let mut at = match self.token(open + 1)? {
            (at, b']') => return Some(at + 1),
            (at, _) => at,
        };
        loop {
            at = self.value(at, levels_left)?;
            match self.token(at)? {
                (comma, b',') => at = comma + 1,
                (at, end) => return (end == b']').then_some(at + 1),
            }
        }
    }

    #[inline(always)]
    fn string(&mut self, quote: usize) -> Option<usize> {
        let mut at = quote + 1;
        loop {
            at = plain_end(self.text.as_bytes(), at);
            match self.byte(at)? {
                b'"' => return Some(at + 1),
                _ => at = self.escape(at)?,
            }
        }
    }

    #[inline(never)]
    fn escape(&mut self, at: usize) -> Option<usize> {
        match self.rest(at) {
            [b'\\', b'"' | b'\\' | b'b' | b'f' | b'n' | b'r' | b't', ..] => return Some(at + 2),
            [b'\\', b'/', ..] => return Some(self.leave_out(at, at + 1) + 1),
            _ => {}
        }
        let unit = |at: usize| {
            let mut digits = self.rest(at).strip_prefix(br"\u")?.get(..4)?.iter();
            digits.try_fold(0, |sum, digit| {
                Some(sum << 4 | char::from(*digit).to_digit(16)? as u16)
            })
        };
        let units = [at, at + 6].into_iter().map_while(unit);
        let character = char::decode_utf16(units).next()?;
        let character = character.unwrap_or(char::REPLACEMENT_CHARACTER);
        let end = at + 6 * character.len_utf16();
        if matches!(character, ..' ' | '"' | '\\') {
            let quoted = Value::from(character.to_string()).to_string();
            let usual = &quoted[1..quoted.len() - 1];
            if usual != &self.text[at..end] {
                self.leave_out(at, end);
                self.changed += usual;
            }
        } else {
            self.leave_out(at, end);
            self.changed.push(character);
        }
        Some(end)
    }

    /// Begins after the sign.
    #[inline(always)]
    fn number(&self, start: usize) -> Option<usize> {
        let mut at = match self.byte(start)? {
            b'0' => start + 1,
            _ => self.digits(start)?,
        };
        if self.byte(at) == Some(b'.') {
            at = self.digits(at + 1)?;
        }
        match self.rest(at) {
            [b'e' | b'E', b'+' | b'-', ..] => self.digits(at + 2),
            [b'e' | b'E', ..] => self.digits(at + 1),
            _ => Some(at),
        }
    }

    /// One or more.
    #[inline(always)]
    fn digits(&self, start: usize) -> Option<usize> {
        let mut at = start;
        while let Some(b'0'..=b'9') = self.byte(at) {
            at += 1;
        }
        (at > start).then_some(at)
    }

    /// The next byte that is not white space, after its place.
    #[inline(always)]
    fn token(&mut self, at: usize) -> Option<(usize, u8)> {
        match self.byte(at)? {
            ..=b' ' => {
                let at = self.skip_space(at);
                Some((at, self.byte(at)?))
            }
            byte => Some((at, byte)),
        }
    }

    /// Gives the place of the token itself.
    #[inline(always)]
    fn expect(&mut self, at: usize, wanted: u8) -> Option<usize> {
        if self.byte(at)? == wanted {
            return Some(at);
        }
        let (at, found) = self.token(at)?;
        (found == wanted).then_some(at)
    }

    #[inline(never)]
    fn skip_space(&mut self, at: usize) -> usize {
        let mut end = at;
        while let Some(b' ' | b'\t' | b'\r' | b'\n') = self.byte(end) {
            end += 1;
        }
        if end > at {
            self.leave_out(at, end);
        }
        end
    }

    /// Walks the text and the tree together, since the members that are left are in their old order.
    fn keep(&mut self, mut at: usize, node: &Node<'_>) -> Option<usize> {
        match (node.plain(), self.rest(at)) {
            (Node::Array(items), [b'[', next, ..]) if *next != b']' => {
                for item in items {
                    at = self.keep(at + 1, item)?;
                }
            }
            (Node::Object(members), [b'{', b'"', ..]) => {
                let mut kept = 0;
                while self.byte(at)? != b'}' {
                    let colon = self.string(at + 1)?;
                    let key = match plain_end(self.text.as_bytes(), at + 2) + 1 == colon {
                        true => self.text.get(at + 2..colon - 1)?.into(),
                        false => JsonText(self.text.get(at + 1..colon)?).to_text(),
                    };
                    // Of two equal keys, only the one that holds `null` may have gone.
                    let is_null = self.byte(colon + 1)? == b'n';
                    let is_same =
                        |it: &&Member<'_>| it.key == key && it.value.plain().is_null() == is_null;
                    if let Some(member) = members.get(kept).filter(is_same) {
                        (at, kept) = (self.keep(colon + 1, &member.value)?, kept + 1);
                        continue;
                    }
                    let end = self.value(colon + 1, DEFAULT_NESTING)?;
                    // It takes a comma with it: the one before it, unless it has come to be first.
                    match kept {
                        0 => self.leave_out(at + 1, end + usize::from(self.byte(end)? == b',')),
                        _ => self.leave_out(at, end),
                    };
                    at = end;
                }
                if kept < members.len() {
                    return None;
                }
            }
            _ => return self.value(at, DEFAULT_NESTING),
        }
        Some(at + 1)
    }

    #[inline(always)]
    fn byte(&self, at: usize) -> Option<u8> {
        self.text.as_bytes().get(at).copied()
    }

    #[inline(always)]
    fn rest(&self, at: usize) -> &'a [u8] {
        self.text.as_bytes().get(at..).unwrap_or_default()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SAMPLE: &str = r#" {"a":[1,-20,0,-0,1.50,2E+3,-7e-2,1e999,true,false,null,[],{ }],
        "long key with no escape":"é\u00e9\ud83d\ude00\n\"\/\\\u0022\u000A\u001Fx\ud83d", "":{"b":"é"}} "#;

    /// Token by token, with serde_json to judge the text and to write its strings.
    fn expected(text: &str) -> Result<String, String> {
        serde_json::from_str::<IgnoredAny>(text).map_err(|error| error.to_string())?;
        let tokens = JsonText(text.trim_ascii()).tokens();
        let written = tokens.map(|token| match token.is_string() {
            true => Value::from(token.to_text()).to_string(),
            false => token.0.to_owned(),
        });
        Ok(written.collect())
    }

    #[test]
    fn agrees_with_serde_json_on_every_small_change_to_a_sample() {
        let assert_agrees = |text: &str| {
            let found = compact(text).map(Cow::into_owned);
            let found = found.map_err(|error| error.to_string());
            assert_eq!(found, expected(text), "{text:?}");
        };
        assert!(compact(SAMPLE).is_ok());
        for (at, replaced) in SAMPLE.char_indices() {
            let (before, after) = SAMPLE.split_at(at);
            let rest = &after[replaced.len_utf8()..];
            assert_agrees(before);
            assert_agrees(&format!("{before}{rest}"));
            for new in ('\0'..='\u{80}').chain(['\u{a2}', '\u{71c}', '\u{feff}']) {
                assert_agrees(&format!("{before}{new}{after}"));
                assert_agrees(&format!("{before}{new}{rest}"));
            }
        }
    }

    #[test]
    fn compact_text_is_not_copied() {
        let once = compact(SAMPLE).unwrap();
        assert!(matches!(compact(&once), Ok(Cow::Borrowed(same)) if same == once));
    }

    #[test]
    fn nesting_is_limited() {
        let nested = |levels| "[".repeat(levels) + &"]".repeat(levels);
        assert!(compact(&nested(DEFAULT_NESTING)).is_ok());
        let error = compact(&nested(DEFAULT_NESTING + 1)).unwrap_err();
        assert_eq!(error.to_string(), "nested deeper than 128 levels");
    }

    #[test]
    fn trimming_gives_what_was_checked_or_nothing() {
        let node = Node::parse(r#"{"a":1,"b":2}"#, 1).unwrap();
        let kept = trimmed(r#"{"a":null,"a":1,"b":2}"#, &node);
        assert_eq!(kept.as_deref(), Some(r#"{"a":1,"b":2}"#));
        assert_eq!(trimmed(r#"{"b":2,"a":1}"#, &node), None);
    }

    #[test]
    fn any_members_can_be_trimmed_and_the_rest_keep_their_digits() {
        let members = [
            r#""a\n":1.10"#,
            r#""a\\n":{"c":[{}],"c":"},"}"#,
            r#""c":[]"#,
            r#""":0.10000000000000000001"#,
        ];
        let twice = |members: &[&str]| format!("[{{{0}}},{{{0}}},7]", members.join(","));
        let json = twice(&members);
        for choice in 0..1 << members.len() {
            let kept = (0..members.len()).filter(|index| choice >> index & 1 == 1);
            let wanted = twice(&Vec::from_iter(kept.map(|index| members[index])));
            let node = Node::parse(&wanted, DEFAULT_NESTING).unwrap();
            assert_eq!(trimmed(&json, &node).unwrap(), wanted);
        }
    }
}
