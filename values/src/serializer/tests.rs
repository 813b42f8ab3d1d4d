//! serde_json is the oracle.

use std::collections::BTreeMap;
use std::ffi::CString;
use std::net::Ipv4Addr;

use serde::Serialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};

use super::one_line;

#[track_caller]
fn assert_same(value: impl Serialize) {
    assert_eq!(
        one_line(&value).map_err(|error| error.to_string()),
        serde_json::to_string(&value).map_err(|error| error.to_string())
    );
}

#[derive(Serialize, PartialEq, Eq, PartialOrd, Ord)]
enum Variant {
    #[serde(rename = "a \"unit\",")]
    Unit,
    Newtype(Option<Box<Self>>),
    Tuple(u8, char),
    NoItems(),
    Struct {
        a: (),
        b: bool,
    },
    NoFields {},
}

#[derive(Serialize)]
struct Unit;

#[derive(Serialize, PartialEq, Eq, PartialOrd, Ord)]
struct Newtype(i8);

#[derive(Serialize)]
struct Pair(Unit, Newtype);

#[derive(Serialize)]
#[serde(tag = "kind")]
enum Tagged {
    Open {
        #[serde(rename = "tab\t")]
        tab: u8,
        #[serde(flatten)]
        extra: Value,
    },
}

#[derive(Serialize)]
struct Sparse<T> {
    #[serde(skip_serializing_if = "Option::is_none")]
    value: Option<T>,
}

#[test]
fn every_character_is_escaped_at_every_place() {
    for letter in ('\0'..='$').chain(['[', '\\', ']', '\u{7F}', '¢', 'Ü', '\u{2028}', '😀']) {
        for length in 0..42 {
            for at in 0..=length {
                let text = format!("{}{letter}{}", "a".repeat(at), "]".repeat(length - at));
                assert_same(text);
            }
        }
    }
    assert_same("");
    // The buffer has to grow at every place in a key and in a value.
    for length in 950..1030 {
        let value = Some("short");
        assert_same(("a".repeat(length), Sparse { value }));
    }
    assert_same(String::from_iter(('\0'..='\u{800}').rev()));
}

#[test]
fn numbers_have_the_same_digits() {
    assert_same((i8::MIN, i16::MIN, i32::MIN, i64::MIN, i128::MIN));
    assert_same((u8::MAX, u16::MAX, u32::MAX, u64::MAX, u128::MAX));
    assert_same([0.0, -0.0, 0.1, 1e15, 1e16, 1e-7, 5e-324, f64::MAX]);
    assert_same([0.1, 1e13, 16_777_216.0, f32::MIN_POSITIVE, f32::MAX]);
}

#[test]
fn every_kind_of_value_has_the_same_form() {
    assert_same([
        Variant::Unit,
        Variant::Newtype(Some(Box::new(Variant::Newtype(None)))),
        Variant::Tuple(1, '\n'),
        Variant::NoItems(),
        Variant::Struct { a: (), b: true },
        Variant::NoFields {},
    ]);
    assert_same(Pair(Unit, Newtype(-1)));
    assert_same((
        CString::from(c"ab"),
        CString::default(),
        Ipv4Addr::LOCALHOST,
    ));
    assert_same(format_args!("{}\"{}", 1, "\\"));
    assert_same([Sparse { value: None }, Sparse { value: Some(",") }]);
    let extra = json!({"": [[], {}, [[]], null, ","], ",": {"a": {}}});
    assert_same(Tagged::Open { tab: 1, extra });
}

#[test]
fn a_key_is_quoted_or_refused_alike() {
    fn keyed(key: impl Serialize + Ord) {
        assert_same([BTreeMap::from([(key, 1)])]);
    }
    keyed(Newtype(-1));
    keyed(u128::MAX);
    keyed(true);
    keyed(false);
    keyed('"');
    keyed(Some("a"));
    keyed(Variant::Unit);
    keyed(None::<u8>);
    keyed(());
    keyed([1]);
    keyed(Variant::NoFields {});
}

#[test]
fn a_raw_value_stays_as_it_is_but_on_one_line() {
    let raw = |json: &str| RawValue::from_string(json.to_owned()).unwrap();
    let value = Some(raw(r#"{"a": [1.50, "\n"]}"#));
    assert_same((raw("1e3"), "\"", Sparse { value }, raw(r#""x""#)));
    assert_eq!(one_line(&raw("[1,\t\r\n2]")).unwrap(), "[1,   2]");
}

#[test]
fn a_raw_value_under_an_internal_tag_is_refused() {
    #[derive(Serialize)]
    #[serde(tag = "kind")]
    enum Event {
        Raw(Box<RawValue>),
    }
    let event = Event::Raw(RawValue::from_string(r#"{"a":1}"#.to_owned()).unwrap());
    assert!(serde_json::to_string(&event).is_err());
    assert_eq!(
        one_line(&event).unwrap_err().to_string(),
        "raw JSON cannot take a tag"
    );
}

#[test]
fn a_float_that_json_cannot_hold_is_refused_with_its_place() {
    let value = Some([Sparse {
        value: Some(f32::NEG_INFINITY),
    }]);
    assert_eq!(
        one_line(&Sparse { value }).unwrap_err().to_string(),
        "value: value: -inf is not a number that JSON can hold"
    );
}
