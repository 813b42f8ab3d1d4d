//! Checks the keys of structs, maps and tagged unions.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};

use super::{Checker, Purpose, Repairs, listed, one_of};
use crate::violation::{Position, Step};
use crate::{Field, Member, Node, Shape};

impl Checker {
    pub(super) fn check_map(
        &mut self,
        shape: &Shape<'_>,
        members: &mut [Member<'_>],
        at: &Position<'_>,
    ) {
        self.refuse_repeated_keys(members, at);
        for Member { key, value, .. } in members {
            self.check(shape, value, at.enter(Step::Key(key)));
        }
    }

    pub(super) fn check_tagged(
        &mut self,
        tag: &str,
        variants: &[(&str, Shape<'_>)],
        node: &mut Node<'_>,
        at: &Position<'_>,
    ) {
        let names = || one_of(variants.iter().map(|(name, _)| name));
        let at_tag = at.enter(Step::Field(tag));
        let Some(chosen) = node.get(tag) else {
            return self.fail(&at_tag, || {
                ("required", format!("is required, and {}", names()))
            });
        };
        match variants
            .iter()
            .find(|(name, _)| chosen.as_str() == Some(name))
        {
            Some((_, shape)) => self.check_variant(shape, node, *at, Some(tag)),
            None => self.fail(&at_tag, || ("enum", names())),
        }
    }

    /// Gives each member that has an old name its present one. A probe must change nothing, so
    /// it gets the old keys, to put them back.
    #[inline]
    pub(super) fn rename_aliases<'n>(
        &self,
        fields: &[Field<'_>],
        members: &mut [Member<'n>],
    ) -> Vec<(usize, Cow<'n, str>)> {
        let mut renamed = Vec::new();
        if self.is_result || self.purpose == Purpose::Inspect {
            return renamed;
        }
        for field in fields.iter().filter(|field| !field.old_names.is_empty()) {
            for (index, member) in members.iter_mut().enumerate() {
                if field.old_names.contains(&&*member.key) {
                    let old = std::mem::replace(&mut member.key, field.name.to_owned().into());
                    renamed.extend((self.purpose == Purpose::Probe).then_some((index, old)));
                }
            }
        }
        renamed
    }

    /// Looks at the keys before the values, so that a union rejects a variant without descending.
    pub(super) fn check_object(
        &mut self,
        fields: &[Field<'_>],
        open: bool,
        members: &mut Vec<Member<'_>>,
        at: &Position<'_>,
        tag: Option<&str>,
    ) {
        const WORTH_INDEXING: usize = 64;
        let index: Option<BTreeMap<_, _>> = (fields.len() > WORTH_INDEXING)
            .then(|| fields.iter().map(|field| (field.name, field)).collect());
        let field_of = |key: &str| match &index {
            Some(index) => index.get(key).copied(),
            None => fields.iter().find(|field| field.name == key),
        };
        let is_allowed = |key: &str| open || tag == Some(key);
        let drops_nulls = match self.purpose {
            Purpose::Encode => at.existing,
            _ => self.mode >= Repairs::Coerce,
        };

        self.refuse_repeated_keys(members, at);
        let sent = members.len();
        members.retain(|Member { key, value, .. }| match field_of(key) {
            Some(field) => field.required || !drops_nulls || !self.is_absent(&field.shape, value),
            None if is_allowed(key) => true,
            None if self.mode >= Repairs::Lenient => false,
            None if self.is_reply && self.purpose == Purpose::Encode => false,
            None => {
                self.fail(&at.enter(Step::Key(key)), || {
                    ("additionalProperties", unknown_key(fields))
                });
                true
            }
        });
        self.changed |= members.len() != sent;

        let given: Option<BTreeSet<_>> = (index.is_some()).then(|| {
            members
                .iter()
                .filter_map(|member| Some(field_of(&member.key)?.name))
                .collect()
        });
        for field in fields {
            let is_given = match &given {
                Some(names) => names.contains(field.name),
                None => members.iter().any(|member| member.key == field.name),
            };
            if is_given {
                continue;
            }
            if field.required {
                self.fail(&at.enter(Step::Field(field.name)), || {
                    ("required", "is required".to_owned())
                });
            } else if self.purpose == Purpose::Inspect {
                self.left_out.push(field.shape.place);
            } else if self.purpose == Purpose::Decode
                && let Some(member) = field.default_member()
            {
                members.push(member);
            }
        }

        for Member { key, value, .. } in members {
            if let Some(field) = field_of(key) {
                self.check(&field.shape, value, at.enter(Step::Field(field.name)));
            }
        }
    }

    /// Parsers disagree on which of two equal keys wins, so neither does.
    fn refuse_repeated_keys(&mut self, members: &[Member<'_>], at: &Position<'_>) {
        const WORTH_SORTING: usize = 16;
        let repeated = if members.len() < WORTH_SORTING {
            let repeats =
                |index: usize| members[..index].iter().any(|m| m.key == members[index].key);
            (1..members.len())
                .find(|index| repeats(*index))
                .map(|index| &*members[index].key)
        } else {
            let mut keys: Vec<&str> = members.iter().map(|member| &*member.key).collect();
            keys.sort_unstable();
            keys.windows(2)
                .find(|pair| pair[0] == pair[1])
                .map(|pair| pair[0])
        };
        if let Some(key) = repeated {
            self.fail(&at.enter(Step::Key(key)), || {
                ("properties", "is given more than once".to_owned())
            });
        }
    }
}

fn unknown_key(fields: &[Field<'_>]) -> String {
    if fields.is_empty() {
        return "is not allowed; this object takes no keys".to_owned();
    }
    format!(
        "is not allowed; the keys are {}",
        listed(fields.iter().map(|field| field.name))
    )
}
