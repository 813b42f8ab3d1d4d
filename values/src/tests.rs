//! The cases of checking that no published schema can express, so that no oracle covers them.

use serde::Deserialize;
use serde_json::{Value, json};

use crate::*;

fn faults(shape: &Shape, json: &str, mode: Repairs) -> Vec<(String, String)> {
    let violations = from_json::<Value>(shape, json, mode)
        .err()
        .into_iter()
        .flat_map(|all| all.0);
    violations
        .map(|violation| (violation.path, violation.rule))
        .collect()
}

fn fault(path: &str, rule: &str) -> Vec<(String, String)> {
    vec![(path.to_owned(), rule.to_owned())]
}

static TREE: Shape = Shape::object(&[
    Field::defaulted(
        "size",
        Shape::U8.rules(&[Rule::Minimum(Number::Signed(1))]),
        "3.0",
    ),
    Field::optional(
        "children",
        Shape::array(&Shape::named(&TREE)).rules(&[Rule::UniqueItems]),
    ),
    Field::optional("secrets", Shape::map(&Shape::U8).sensitive()),
])
.rules(&[Rule::MaxProperties(1)]);

#[test]
fn defaults_are_filled_in_but_not_counted() {
    let tree: Value =
        from_json(&TREE, r#"{"children": [{}, {"size": 3}]}"#, Repairs::Strict).unwrap();
    assert_eq!(
        tree,
        json!({"size": 3, "children": [{"size": 3}, {"size": 3}]})
    );
}

#[test]
fn items_are_compared_after_their_repair() {
    let twins = r#"{"children": [{"size": "2"}, {"size": 2.0}]}"#;
    assert_eq!(
        faults(&TREE, twins, Repairs::Coerce),
        fault("/children", "uniqueItems")
    );
}

#[test]
fn a_repeated_key_is_refused() {
    let open = Shape::open_object(&[]);
    assert_eq!(
        faults(&open, r#"{"a/b": 1, "a/b": 2}"#, Repairs::Lenient),
        fault("/a~1b", "properties")
    );
    let many: String = (0..40).map(|n| format!(r#""k{}":0,"#, n % 39)).collect();
    assert_eq!(
        faults(&open, &format!(r#"{{{many}"z":0}}"#), Repairs::Strict),
        fault("/k0", "properties")
    );
}

#[test]
fn the_keys_of_a_sensitive_map_stay_secret() {
    let secret = r#"{"secrets": {"hunter2": "swordfish"}}"#;
    let error = from_json::<Value>(&TREE, secret, Repairs::Coerce).unwrap_err();
    assert_eq!(
        error.to_string(),
        "/secrets/* must be an integer, not a string"
    );
}

#[test]
fn at_most_twenty_violations_are_listed() {
    let all_wrong = json!(vec!["x"; 50]).to_string();
    static BYTES: Shape = Shape::array(&Shape::U8);
    assert_eq!(faults(&BYTES, &all_wrong, Repairs::Strict).len(), 20);
}

static TWINS: Shape = Shape::union(&[
    Shape::object(&[Field::optional("next", Shape::named(&TWINS))]),
    Shape::open_object(&[Field::optional("next", Shape::named(&TWINS))]),
]);

#[test]
fn unions_that_branch_at_every_level_end() {
    let deep = format!("{}1{}", r#"{"next":"#.repeat(100), "}".repeat(100));
    assert_eq!(faults(&TWINS, &deep, Repairs::Lenient), fault("", "anyOf"));
}

static WORD: Shape = Shape::union(&[
    Shape::U8,
    Shape::STRING.rules(&[Rule::MaxLength(2)]),
    Shape::STRING,
]);

#[derive(Debug, PartialEq)]
struct Word(usize, Value);

impl<'de> Deserialize<'de> for Word {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let variant = Variant::read(deserializer, &WORD)?;
        Ok(Self(variant.index(), variant.decode()?))
    }
}

#[test]
fn a_union_is_chosen_by_its_constraints_and_without_needless_repair() {
    let words = r#"[7.0, "7", "seven"]"#;
    let expected = vec![
        Word(0, json!(7)),
        Word(1, json!("7")),
        Word(2, json!("seven")),
    ];
    static WORDS: Shape = Shape::array(&WORD);
    assert_eq!(
        from_json::<Vec<Word>>(&WORDS, words, Repairs::Coerce).unwrap(),
        expected
    );
    assert_eq!(serde_json::from_str::<Vec<Word>>(words).unwrap(), expected);
}

#[test]
fn a_float_that_json_cannot_hold_breaks_the_result() {
    #[derive(serde::Serialize)]
    struct Game {
        scores: [Option<f64>; 2],
    }
    let write = |last| {
        to_json(
            &Shape::ANY,
            &Game {
                scores: [None, Some(last)],
            },
        )
    };
    assert_eq!(write(0.5).unwrap(), r#"{"scores":[null,0.5]}"#);
    assert_eq!(
        write(f64::NAN).unwrap_err().to_string(),
        "the value is not JSON: scores: NaN is not a number that JSON can hold"
    );
}

#[derive(Debug, PartialEq, Deserialize)]
struct Tree {
    size: u8,
    #[serde(default, deserialize_with = "present")]
    owner: Option<Option<String>>,
    children: Option<Vec<Self>>,
    first: Option<Box<Self>>,
    pair: Option<(f32, bool)>,
}

impl Decode for Tree {
    fn decode(value: &mut Checked<'_>) -> Decoded<Self> {
        Ok(Self {
            size: value.field("size")?,
            owner: value.optional("owner")?,
            children: value.optional("children")?,
            first: value.optional("first")?,
            pair: value.optional_by_serde("pair")?,
        })
    }
}

#[test]
fn a_decoder_gives_what_serde_gives() {
    for json in [
        r#"{"size": 1}"#,
        r#"{"owner": null, "size": 255, "pair": [1, true], "children": []}"#,
        r#"{"size": 0, "children": [{"size": 2, "owner": "a\n"}], "first": {"size": 3}}"#,
        r#"{"size": 0, "children": [{"size": 1}, {"size": 1, "first": {"size": 256}}]}"#,
        r#"{"size": 0, "pair": [1, 1]}"#,
    ] {
        let node = Node::parse(json, DEFAULT_NESTING).unwrap();
        let expected = decode::<Tree>(&Shape::ANY, node.clone());
        let decoded = decode_with(&Shape::ANY, node, Tree::decode);
        assert_eq!(
            decoded.map_err(|faults| faults.to_string()),
            expected.map_err(|faults| faults.to_string())
        );
    }
}
