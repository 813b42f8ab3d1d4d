//! A whole schema, in which references and properties are found without a search.

use std::collections::HashMap;

use mcp_gen_dsl::model::Json;

use crate::json::Inspect;

/// An object with more members than this is indexed.
const FEW: usize = 16;
/// How many other references one may pass through.
const MOST_DETOURS: usize = 16;

#[derive(Debug)]
pub struct Document<'a> {
    pub root: &'a Json,
    /// How many values it holds.
    pub size: usize,
    members: HashMap<(*const Json, &'a str), &'a Json>,
}

impl<'a> Document<'a> {
    pub fn new(root: &'a Json) -> Self {
        let (mut size, mut members) = (0, HashMap::new());
        for json in root.descendants() {
            size += 1;
            if json.members().len() > FEW {
                let all = json.members().iter();
                members.extend(all.map(|(key, value)| ((&raw const *json, key.as_str()), value)));
            }
        }
        Self {
            root,
            size,
            members,
        }
    }

    /// The member `key` of an object, found at once if that is one of its own.
    pub fn member<'s>(&'s self, object: &'s Json, key: &str) -> Option<&'s Json> {
        let members: &HashMap<(*const Json, &str), &Json> = &self.members;
        let find = |key| members.get(&(&raw const *object, key)).copied();
        match object.members().first() {
            Some((first, _)) if find(first).is_some() => find(key),
            _ => object.get(key),
        }
    }

    /// What a `$ref` leads to. A document in many files may have other references on the way.
    pub fn resolve(&self, reference: &str) -> Option<&Json> {
        self.walk(reference, &mut { MOST_DETOURS })
    }

    fn walk(&self, reference: &str, detours: &mut usize) -> Option<&Json> {
        let pointer = percent_encoding::percent_decode_str(reference.strip_prefix('#')?);
        let pointer = pointer.decode_utf8().ok()?;
        let mut steps = pointer.split('/').peekable();
        steps.next().filter(|anchor| anchor.is_empty())?;
        let mut at = self.root;
        while let Some(step) = steps.next() {
            let is_indexed = steps
                .peek()
                .is_some_and(|next| next.parse::<usize>().is_ok());
            at = match at {
                Json::Array(items) => items.get(step.parse::<usize>().ok()?)?,
                // The tuple of an older draft has been rewritten.
                _ if step == "items" && is_indexed => self.member(at, "prefixItems")?,
                _ => {
                    let key = step.replace("~1", "/").replace("~0", "~");
                    loop {
                        if let Some(member) = self.member(at, &key) {
                            break member;
                        }
                        *detours = detours.checked_sub(1)?;
                        at = self.walk(self.member(at, "$ref")?.as_str()?, detours)?;
                    }
                }
            };
        }
        Some(at)
    }
}
