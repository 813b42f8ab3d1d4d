//! Makes up a design from a seed, with the names and texts that break generators.

use fastrand::Rng;
use serde_json::{Map, Value, json};

const NAMES: &[&str] = &[
    "type",
    "self",
    "Self",
    "super",
    "crate",
    "gen",
    "match",
    "async",
    "fn",
    "ctx",
    "input",
    "stream",
    "f",
    "value",
    "other",
    "extra",
    "foo",
    "new",
    "clone",
    "from_text",
    "into",
    "drop",
    "uri",
    "len",
    "url",
    "_url",
    "URL",
    "get-item",
    "getItem",
    "get_item",
    "a b",
    "A B",
    "a.b.c",
    "2fa",
    "1",
    "_",
    "-",
    "+1",
    "-1",
    "c++",
    "$ref",
    "@id",
    "größe",
    "名前",
    "имя",
    "😀",
    "a\"b",
    "a\\b",
    "{x}",
    "*/",
    "services",
    "state",
    "output",
    "types",
    "std",
    "serde",
    "None",
    "Some",
    "Ok",
    "Err",
    "main",
];

const TYPE_NAMES: &[&str] = &[
    "Result",
    "Option",
    "String",
    "Vec",
    "Box",
    "Self",
    "Error",
    "Context",
    "Value",
    "Service",
    "Services",
    "Failure",
    "Notifier",
    "Serialize",
    "Deserialize",
    "Deserializer",
    "Shape",
    "Field",
    "Variant",
    "Uuid",
    "Date",
    "Timestamp",
    "Base64",
    "As",
    "BTreeMap",
    "Clone",
    "Debug",
    "Default",
    "From",
    "Send",
    "Future",
    "Ok",
    "Some",
    "None",
    "D",
    "S",
    "URL",
    "Url",
    "item",
    "Item",
    "Form",
    "EchoInput",
    "State",
    "Json",
    "Content",
    "TryFrom",
    "PartialEq",
];

const TEXTS: &[&str] = &[
    "Plain.",
    "Code:\n\n    panic!(\"run\");\n\n```\nfenced\n```\n~~~\ntilde\n~~~",
    "- a list\nwith a lazy line\n  1. nested\n> quoted\nmore\n-     code",
    "*/ /* \"# r#\" \\ {} {0} <b>tag</b> [link] [`Vec`] [^note] `odd",
    "See https://example.com/a and <https://example.com/b>, `https://example.com/c`.",
    "tab\there, return\rthere, \u{202e}reversed\u{2066}, nul \0 1, zero\u{200b}width",
    "日本語 — émoji 🎉",
    "/ slash\n//\n//@ mark\n//@@ mark\n! bang",
];

const SCALARS: &[&str] = &[
    "string", "boolean", "integer", "number", "i8", "u8", "i32", "u32", "u64", "usize", "f32",
    "uuid", "date", "datetime", "decimal", "bytes", "any",
];

/// A design whose tools named `echo…` give their input back. Checking may still refuse it.
pub(crate) fn design(seed: u64) -> Value {
    let mut rng = Rng::with_seed(seed);
    let count = rng.usize(2..5);
    let type_names = distinct(&mut rng, TYPE_NAMES, count);
    Maker { rng, type_names }.design()
}

fn distinct(rng: &mut Rng, pool: &[&'static str], count: usize) -> Vec<&'static str> {
    // Neighbours in a pool tend to collide in Rust, so they are often taken together.
    let start = rng.usize(..pool.len() - 6);
    let pool = if rng.bool() {
        &pool[start..start + 6]
    } else {
        pool
    };
    let mut chosen = rng.choose_multiple(pool.iter().copied(), count);
    rng.shuffle(&mut chosen);
    chosen
}

struct Maker {
    rng: Rng,
    type_names: Vec<&'static str>,
}

impl Maker {
    fn design(mut self) -> Value {
        let mut types: Map<_, _> = self
            .type_names
            .clone()
            .into_iter()
            .map(|name| (name.to_owned(), self.definition(2)))
            .collect();
        let fields = self
            .type_names
            .iter()
            .map(|name| (format!("{name}?"), json!(name)));
        types.insert(
            "Everything".to_owned(),
            json!({"fields": Map::from_iter(fields)}),
        );

        let mut tools = self.section(1, |maker| {
            json!({"description": maker.text(), "input": maker.fields(1), "output": maker.expression(), "stream": maker.expression()})
        });
        tools["echo"] = json!({"description": self.text(), "input": "Everything", "output": "Everything", "call": "input"});
        let resource = self.pick(NAMES);
        let mut design = json!({
            "name": "random",
            "version": "1",
            "server": {"describeConstraints": self.rng.bool()},
            "types": types,
            "tools": tools,
        });
        let sections = [
            ("errors", self.section(2, |maker| json!({"description": "Failed: {} {{ id }}", "fields": maker.error_fields()}))),
            ("prompts", self.section(2, |maker| json!({"dynamic": true, "description": maker.text(), "arguments": {"type": {"type": "string", "complete": true}}}))),
            ("notifications", self.section(2, |maker| {
                let direction = maker.pick(&["toClient", "toServer"]);
                json!({"direction": direction, "method": format!("x/{}", maker.rng.u32(..)), "description": maker.text(), "payload": maker.fields(0)})
            })),
            ("resources", json!({resource: {"uri": "x://a/{type}", "params": {"type": "u8"}, "output": self.expression(), "list": true}})),
            ("subscriptions", json!({"all": {"resource": resource, "watch": true}})),
        ];
        let count = self.rng.usize(..=sections.len());
        let kept = if self.rng.bool() {
            &sections[..count]
        } else {
            &sections[count.min(3)..]
        };
        for (key, section) in kept {
            design[key] = section.clone();
        }
        design
    }

    fn section(&mut self, most: usize, mut entry: impl FnMut(&mut Self) -> Value) -> Value {
        let count = self.rng.usize(1..=most);
        let names = distinct(&mut self.rng, NAMES, count);
        names.into_iter().map(|name| (name, entry(self))).collect()
    }

    fn pick<T: Copy>(&mut self, pool: &[T]) -> T {
        pool[self.rng.usize(..pool.len())]
    }

    fn text(&mut self) -> &'static str {
        self.pick(TEXTS)
    }

    fn one_in(&mut self, chances: u8) -> bool {
        self.rng.u8(..chances) == 0
    }

    fn expression(&mut self) -> String {
        match self.rng.u8(..8) {
            0 => format!("array<{}>", self.expression()),
            1 => format!("map<{}>", self.expression()),
            2..5 => self.pick(&self.type_names.clone()).to_owned(),
            _ => self.pick(SCALARS).to_owned(),
        }
    }

    fn fields(&mut self, depth: usize) -> Value {
        let count = self.rng.usize(..5);
        let names = distinct(&mut self.rng, NAMES, count);
        let fields = names.into_iter().map(|name| {
            (
                format!("{name}{}", self.pick(&["", "?"])),
                self.definition(depth),
            )
        });
        fields.collect()
    }

    fn error_fields(&mut self) -> Value {
        let mut fields = self.fields(0);
        fields["id"] = self.expression().into();
        fields
    }

    fn record(&mut self, depth: usize) -> Value {
        json!({"fields": self.fields(depth), "open": self.one_in(4)})
    }

    fn definition(&mut self, depth: usize) -> Value {
        let inner = depth.saturating_sub(1);
        let mut definition = match self.rng.u8(if depth == 0 {
            0..6
        } else {
            3 * u8::from(depth > 1)..12
        }) {
            0 | 1 => json!({"type": self.expression()}),
            2 => self.string(),
            3 => self.number(),
            4 => {
                let count = self.rng.usize(1..5);
                json!({"enum": distinct(&mut self.rng, NAMES, count)})
            }
            5 => json!({"enum": [-1, 0, self.rng.i64(1..)]}),
            6 => {
                json!({"type": "array", "items": self.definition(inner), "maxItems": self.rng.u8(1..4)})
            }
            7 => {
                json!({"type": "map", "values": self.definition(inner), "minProperties": self.rng.u8(..2)})
            }
            8 => {
                json!({"tag": self.pick(&["kind", "$type", "t\"ag"]), "oneOf": self.section(4, |maker| maker.record(inner))})
            }
            9 => {
                json!({"oneOf": Vec::from_iter((0..self.rng.u8(1..4)).map(|_| self.definition(inner)))})
            }
            _ => self.record(inner),
        };
        for (keyword, value) in [
            ("description", json!(self.text())),
            ("nullable", json!(true)),
            ("sensitive", json!(true)),
        ] {
            if self.one_in(5) {
                definition[keyword] = value;
            }
        }
        definition
    }

    fn string(&mut self) -> Value {
        match self.rng.u8(..4) {
            0 => {
                json!({"type": "string", "format": self.pick(&["email", "uri", "ipv4", "uuid", "date"])})
            }
            1 => {
                json!({"type": "string", "pattern": self.pick(&["^[a-z]+$", r"^\d+$", r#"\w|"#, r##""#|a"##])})
            }
            2 => json!({"type": "string", "default": self.text()}),
            _ => {
                json!({"type": "string", "minLength": self.rng.u8(..3), "maxLength": self.rng.u8(3..9)})
            }
        }
    }

    fn number(&mut self) -> Value {
        let mut number = json!({"type": self.pick(&["integer", "u8", "i16", "number"])});
        number[self.pick(&["minimum", "exclusiveMinimum"])] =
            json!(self.pick(&[-5.0, 0.0, 0.5, std::f64::consts::E]));
        number[self.pick(&["maximum", "exclusiveMaximum"])] =
            json!(self.pick(&[6.0, 100.0, 1e300]));
        if self.one_in(3) {
            number["multipleOf"] = json!(self.pick(&[2, 3]));
        }
        number
    }
}
