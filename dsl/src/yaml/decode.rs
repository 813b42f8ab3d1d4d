//! Bytes to text, however an editor saved them.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use super::LARGEST_FILE;
use crate::diagnostic::{Code, Diagnostic};
use crate::source::{FileId, Sources, Span};

/// Reads at most one byte past the limit, which is enough to tell that a file is too large.
pub(crate) fn read_limited(path: &Path) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let mut file = File::open(path)?.take(LARGEST_FILE as u64 + 1);
    file.read_to_end(&mut bytes)?;
    Ok(bytes)
}

pub(super) fn decode(
    path: &Path,
    bytes: &[u8],
    sources: &mut Sources,
) -> Result<FileId, Box<Diagnostic>> {
    if bytes.len() > LARGEST_FILE {
        let (path, limit) = (path.display(), LARGEST_FILE >> 20);
        let message = format!("`{path}` is larger than {limit} MiB");
        return Err(Code::LimitExceeded.error(message).into());
    }
    let (text, exact) = match bytes {
        [0xFF, 0xFE, 0, 0, ..] => utf32(bytes, u32::from_le_bytes),
        [0, 0, 0xFE, 0xFF, ..] => utf32(bytes, u32::from_be_bytes),
        [0xFF, 0xFE, ..] | [1..=0xFF, 0, ..] => utf16(bytes, u16::from_le_bytes),
        [0xFE, 0xFF, ..] | [0, 1..=0xFF, ..] => utf16(bytes, u16::from_be_bytes),
        _ => (
            String::from_utf8_lossy(bytes).into_owned(),
            std::str::from_utf8(bytes).is_ok(),
        ),
    };
    // DOS tools end a file with Ctrl-Z.
    let text = text.trim_start_matches('\u{feff}').trim_end_matches('\x1a');
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    let bad = text.char_indices().find(|&(_, c)| {
        (c < ' ' && !matches!(c, '\n' | '\t')) || (!exact && c == char::REPLACEMENT_CHARACTER)
    });
    let file = sources.add(path, text);
    let Some((offset, character)) = bad else {
        return Ok(file);
    };
    let span = Span::new(file, offset..offset + character.len_utf8());
    let error = if exact {
        let code = u32::from(character);
        Code::BadEncoding
            .error(format!("the file holds the control character U+{code:04X}"))
            .at(span, "")
            .help(format!(
                "remove it, or write `\\u{code:04x}` inside double quotes"
            ))
    } else {
        Code::BadEncoding
            .error("the file is not UTF-8 text")
            .at(span, "these bytes are in another encoding")
            .help("save it as UTF-8")
    };
    Err(error.into())
}

/// The text, and whether every byte was understood.
fn utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> (String, bool) {
    let (units, rest) = bytes.as_chunks();
    let characters = char::decode_utf16(units.iter().copied().map(unit));
    collect(characters.map(Result::ok), rest)
}

fn utf32(bytes: &[u8], unit: fn([u8; 4]) -> u32) -> (String, bool) {
    let (units, rest) = bytes.as_chunks();
    collect(units.iter().copied().map(unit).map(char::from_u32), rest)
}

fn collect(characters: impl Iterator<Item = Option<char>>, rest: &[u8]) -> (String, bool) {
    let mut exact = true;
    let cut_short = (!rest.is_empty()).then_some(None);
    let text = characters.chain(cut_short).map(|character| {
        exact &= character.is_some();
        character.unwrap_or(char::REPLACEMENT_CHARACTER)
    });
    (text.collect(), exact)
}
