//! Types written as one string.

use super::{Reader, advice};
use crate::diagnostic::{Code, Fix};
use crate::model::{FloatType, IntegerType, Kind, Type};
use crate::source::Span;
use crate::suggest::{nearest, one_of};

const DEEPEST_EXPRESSION: usize = 32;
/// Longer text is no type from another language.
const LONGEST_ADVISED: usize = 200;

pub(crate) const BUILT_IN: [(&str, Kind); 21] = [
    ("string", Kind::String),
    ("boolean", Kind::Boolean),
    ("integer", Kind::Integer(IntegerType::Integer)),
    ("number", Kind::Float(FloatType::F64)),
    ("i8", Kind::Integer(IntegerType::I8)),
    ("i16", Kind::Integer(IntegerType::I16)),
    ("i32", Kind::Integer(IntegerType::I32)),
    ("i64", Kind::Integer(IntegerType::I64)),
    ("u8", Kind::Integer(IntegerType::U8)),
    ("u16", Kind::Integer(IntegerType::U16)),
    ("u32", Kind::Integer(IntegerType::U32)),
    ("u64", Kind::Integer(IntegerType::U64)),
    ("usize", Kind::Integer(IntegerType::Usize)),
    ("f32", Kind::Float(FloatType::F32)),
    ("f64", Kind::Float(FloatType::F64)),
    ("uuid", Kind::Uuid),
    ("date", Kind::Date),
    ("datetime", Kind::DateTime),
    ("decimal", Kind::Decimal),
    ("bytes", Kind::Bytes),
    ("any", Kind::Any),
];

pub(super) fn built_in(name: &str) -> Option<Kind> {
    BUILT_IN
        .into_iter()
        .find_map(|(word, kind)| (word == name).then_some(kind))
}

impl Reader<'_> {
    pub(super) fn expression(&mut self, text: &str, span: Span) -> Option<Kind> {
        self.note_reference(text, span);
        let mut wrappers: Vec<fn(Box<Type>) -> Kind> = Vec::new();
        let mut name = text.trim();
        loop {
            if let Some(inner) = inside(name, "array") {
                wrappers.push(Kind::Array);
                name = inner;
            } else if let Some(inner) = inside(name, "map") {
                wrappers.push(Kind::Map);
                name = inner;
            } else {
                break;
            }
        }
        if wrappers.len() > DEEPEST_EXPRESSION {
            let message = format!("this type nests more than {DEEPEST_EXPRESSION} deep");
            return self.fail(Code::LimitExceeded.error(message).at(span, ""));
        }
        let named = || self.type_ids.get(name).copied().map(Kind::Named);
        let Some(kind) = built_in(name).or_else(named) else {
            self.unknown_type(text, name, span);
            return None;
        };
        let wrap = |kind, wrapper: &fn(_) -> _| wrapper(Box::new(Type::new(kind, span)));
        Some(wrappers.iter().rfold(kind, wrap))
    }

    /// The name is what follows the last `<`, so that one still being typed counts too.
    fn note_reference(&mut self, text: &str, span: Span) {
        let closed = text.trim_end_matches(['>', ' ', '\n']);
        let name = closed.rsplit('<').next().unwrap_or_default().trim_start();
        let place = (self.sources).within(span, text, closed.len() - name.len()..closed.len());
        self.outline.references.push(place.with(name.to_owned()));
    }

    /// `name` is the part of `text` that means nothing.
    fn unknown_type(&mut self, text: &str, name: &str, span: Span) {
        let whole = text.trim();
        let place = |part: &str| {
            let start = text.rfind(part).unwrap_or_default();
            self.sources.within(span, text, start..start + part.len())
        };
        let is_known = |name: &str| built_in(name).is_some() || self.type_ids.contains_key(name);
        let advice = |text: &str| {
            (text.len() <= LONGEST_ADVISED).then(|| advice::type_expression(text, &is_known))?
        };
        let habit = advice(whole).or_else(|| advice(name));
        let is_name = !name.is_empty() && !name.contains(['<', '>', '[', ']', '|', '?', ',']);
        if is_name && habit.is_none() && self.incomplete {
            return;
        }
        let built_in = BUILT_IN.map(|(word, _)| word);
        let respelt = |part: &str| {
            let spelling =
                (part.len() <= LONGEST_ADVISED).then(|| advice::respell(part, &is_known))??;
            Some(Fix::write(place(part), spelling))
        };
        let mut fix = respelt(whole).or_else(|| respelt(name));
        let help = habit.unwrap_or_else(|| {
            let defined = self.can_search_names().then(|| self.type_ids.keys());
            let defined = defined.into_iter().flatten().map(AsRef::as_ref);
            match nearest(name, defined.chain(built_in)) {
                _ if !is_name => "write a name, `array<T>` or `map<T>`".to_owned(),
                Some(near) => {
                    fix = Some(Fix::write(place(name), near));
                    format!("did you mean `{near}`?")
                }
                None if name.contains(|c| matches!(c, '\u{ff01}'..='\u{ff5e}')) => {
                    "these are full-width letters; type ordinary ones".to_owned()
                }
                None if name.contains(' ') => {
                    "every key of a field map is a field, and its value a \
                    type; a description goes beside `type:`, as in `{type: string, description: …}`"
                        .to_owned()
                }
                None => format!("define it under `types`, or use {}", one_of(built_in)),
            }
        });
        let error = if is_name {
            let error = Code::UnknownType.error(format!("there is no type `{name}`"));
            error.at(place(name), "")
        } else {
            let error = Code::BadType.error(format!("`{whole}` is not a type expression"));
            error.at(span, "")
        };
        self.report(error.help(help).fixes(fix));
    }
}

fn inside<'a>(text: &'a str, head: &str) -> Option<&'a str> {
    let rest = text.strip_prefix(head)?.trim_start();
    Some(rest.strip_prefix('<')?.strip_suffix('>')?.trim())
}
