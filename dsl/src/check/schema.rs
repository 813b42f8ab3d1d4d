//! Whether a value meets the common keywords of a `schema:`.
//!
//! A whole validator is too heavy for a build script. What is not understood here passes, so no valid value is
//! refused; that rules out `not`, `if` and the "only one" of `oneOf`, which would turn a pass into a refusal.

use std::collections::HashSet;

use super::value::{Verdict, canonical, misfit};
use crate::model::Json;

/// References can deepen and multiply the work without the value growing. Past these limits, a value passes.
const DEEPEST: usize = 64;
const MOST_STEPS: usize = 100_000;

pub(super) fn check(schema: &Json, value: &Json) -> Verdict {
    Walk::default().check(schema, schema, value)
}

#[derive(Default)]
struct Walk {
    depth: usize,
    steps: usize,
}

impl Walk {
    /// `root` is what `#` means.
    fn check(&mut self, root: &Json, schema: &Json, value: &Json) -> Verdict {
        let dialect = schema.get("$schema").and_then(Json::as_str);
        let is_other_draft = dialect.is_some_and(|uri| !uri.contains("/draft/2020-12/schema"));
        if is_other_draft || self.depth == DEEPEST || self.steps == MOST_STEPS {
            return Ok(());
        }
        let keywords = match schema {
            Json::Object(keywords) => keywords,
            Json::Bool(false) => return Err(misfit("is not allowed by the schema")),
            _ => return Ok(()),
        };
        let root = if schema.get("$id").is_some() {
            schema
        } else {
            root
        };
        self.steps += 1;
        self.depth += 1;
        let verdict = keywords.iter().try_for_each(|(keyword, rule)| {
            if breaks(keyword, rule, value) {
                return Err(misfit(format!("breaks `{keyword}: {rule}`")));
            }
            self.whole(root, keyword, rule, value)
        });
        let verdict = verdict.and_then(|()| self.parts(root, schema, value));
        self.depth -= 1;
        verdict
    }

    /// A keyword that applies other schemas to the same value.
    fn whole(&mut self, root: &Json, keyword: &str, rule: &Json, value: &Json) -> Verdict {
        let mut check = |schema| self.check(root, schema, value);
        match (keyword, rule) {
            ("$ref", Json::String(reference)) => follow(root, reference).map_or(Ok(()), check),
            ("allOf", Json::Array(schemas)) => schemas.iter().try_for_each(check),
            ("anyOf" | "oneOf", Json::Array(schemas)) => {
                let fits = schemas.iter().any(|schema| check(schema).is_ok());
                fits.then_some(())
                    .ok_or_else(|| misfit(format!("fits no choice of `{keyword}`")))
            }
            _ => Ok(()),
        }
    }

    fn parts(&mut self, root: &Json, schema: &Json, value: &Json) -> Verdict {
        let mut check = |schema: Option<&Json>, part, step: &str| match schema {
            Some(schema) => self
                .check(root, schema, part)
                .map_err(|misfit| misfit.under(step)),
            None => Ok(()),
        };
        match value {
            Json::Array(items) => items.iter().enumerate().try_for_each(|(index, item)| {
                let own = schema
                    .get("prefixItems")
                    .and_then(|all| listed(all).get(index));
                check(own.or(schema.get("items")), item, &index.to_string())
            }),
            Json::Object(members) => {
                let others = (schema.get("additionalProperties"))
                    .filter(|_| schema.get("patternProperties").is_none());
                members.iter().try_for_each(|(key, member)| {
                    let own = schema.get("properties").and_then(|all| all.get(key));
                    check(own.or(others), member, key)
                })
            }
            _ => Ok(()),
        }
    }
}

/// For a keyword that holds no schema.
fn breaks(keyword: &str, rule: &Json, value: &Json) -> bool {
    let size = match (keyword, value) {
        ("minLength" | "maxLength", Json::String(text)) => Some(text.chars().count()),
        ("minItems" | "maxItems", Json::Array(items)) => Some(items.len()),
        ("minProperties" | "maxProperties", Json::Object(members)) => Some(members.len()),
        _ => None,
    };
    if let (Some(size), Json::Number(bound)) = (size, rule) {
        return match keyword.starts_with("min") {
            true => (size as f64) < bound.as_f64(),
            false => (size as f64) > bound.as_f64(),
        };
    }
    match (keyword, rule, value) {
        ("type", _, _) => !listed(rule).iter().any(|name| has_type(name, value)),
        ("const", _, _) => canonical(rule) != canonical(value),
        ("enum", Json::Array(members), _) => {
            let wanted = canonical(value);
            !members.iter().any(|member| canonical(member) == wanted)
        }
        ("required", Json::Array(names), Json::Object(_)) => names
            .iter()
            .filter_map(Json::as_str)
            .any(|name| value.get(name).is_none()),
        ("uniqueItems", Json::Bool(true), Json::Array(items)) => {
            let mut seen = HashSet::new();
            !items.iter().all(|item| seen.insert(canonical(item)))
        }
        (_, Json::Number(bound), Json::Number(number)) => match keyword {
            "minimum" => number.compare(bound).is_lt(),
            "maximum" => number.compare(bound).is_gt(),
            "exclusiveMinimum" => number.compare(bound).is_le(),
            "exclusiveMaximum" => number.compare(bound).is_ge(),
            _ => false,
        },
        _ => false,
    }
}

fn has_type(name: &Json, value: &Json) -> bool {
    let own = match value {
        Json::Number(number) if name.as_str() == Some("integer") => {
            return number.as_f64().fract() == 0.0;
        }
        Json::Null => "null",
        Json::Bool(_) => "boolean",
        Json::Number(_) => "number",
        Json::String(_) => "string",
        Json::Array(_) => "array",
        Json::Object(_) => "object",
    };
    name.as_str() == Some(own)
}

/// The items of an array, or anything else alone.
fn listed(json: &Json) -> &[Json] {
    match json {
        Json::Array(items) => items,
        _ => std::slice::from_ref(json),
    }
}

/// The target of a plain pointer that stays under the same `$id`.
fn follow<'a>(root: &'a Json, reference: &str) -> Option<&'a Json> {
    let mut steps = reference.split('/');
    if steps.next() != Some("#") || reference.contains('%') {
        return None;
    }
    steps.try_fold(root, |json, step| {
        let next = json.get(&step.replace("~1", "/").replace("~0", "~"))?;
        next.get("$id").is_none().then_some(next)
    })
}
