//! However a design was saved, it means the same.

use std::fs;

use mcp_gen_dsl::Design;
use mcp_gen_dsl::source::Sources;

use crate::EVERYTHING;

/// Loads `bytes` from a folder with a space in its name, and prints the model without its places.
fn meaning(bytes: &[u8]) -> String {
    let folder = tempfile::Builder::new()
        .prefix("my designs")
        .tempdir()
        .unwrap();
    fs::create_dir(folder.path().join("parts")).unwrap();
    for part in fs::read_dir("tests/designs/parts")
        .unwrap()
        .map(Result::unwrap)
    {
        fs::copy(
            part.path(),
            folder.path().join("parts").join(part.file_name()),
        )
        .unwrap();
    }
    let path = folder.path().join("design.yaml");
    fs::write(&path, bytes).unwrap();
    let model = format!("{:#?}", *Design::load(path).unwrap());
    // Rust tokens show their places too, in a build that has proc-macro2's `span-locations`.
    let is_place = |line: &str| {
        ["start: ", "end: ", "span: bytes(", "my designs"]
            .iter()
            .any(|mark| line.contains(mark))
    };
    Vec::from_iter(model.lines().filter(|line| !is_place(line))).join("\n")
}

#[test]
fn encodings_line_ends_and_markers_change_nothing() {
    let clean = fs::read_to_string(EVERYTHING).unwrap();
    let marked = format!("\u{feff}{}", clean.replace('\n', "\r\n"));
    let variants: [(&str, Vec<u8>); 10] = [
        ("BOM and CRLF", marked.clone().into()),
        ("CR", clean.replace('\n', "\r").into()),
        (
            "UTF-16 LE",
            marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        ),
        (
            "UTF-16 BE",
            marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        ),
        (
            "UTF-16 without a BOM",
            clean.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        ),
        (
            "UTF-32",
            marked
                .chars()
                .flat_map(|c| u32::from(c).to_le_bytes())
                .collect(),
        ),
        ("markers", format!("%YAML 1.2\n---\n{clean}...\n").into()),
        (
            "an empty second document",
            format!("---\n{clean}---\n").into(),
        ),
        ("no last newline", clean.trim_end().into()),
        ("Ctrl-Z", format!("{clean}\x1a").into()),
    ];
    let expected = meaning(clean.as_bytes());
    for (name, bytes) in variants {
        assert!(meaning(&bytes) == expected, "{name}");
    }
}

#[test]
fn json_is_read_as_yaml_is() {
    let clean = fs::read_to_string(EVERYTHING).unwrap();
    let tree = mcp_gen_dsl::yaml::load(
        EVERYTHING.as_ref(),
        &mut Sources::default(),
        &mut Vec::new(),
    );
    let json = tree.unwrap().to_json();
    let expected = meaning(clean.as_bytes());
    assert!(meaning(json.to_string().as_bytes()) == expected);
    assert!(meaning(format!("{json:#}").replace("  \"", "\t\"").as_bytes()) == expected);
    assert!(meaning(json.to_string().replace('🙂', r"\ud83d\ude42").as_bytes()) == expected);
}
