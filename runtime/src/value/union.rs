//! Carries the checker's choice of variant through serde, which would choose by type alone.

use std::marker::PhantomData;

use serde::de::{self, Deserialize, Deserializer};

use super::{Arguments, Member, Node, Number, Shape, check_input};

const MARKER: &str = "\0mcp-gen variant";

/// A plain object, so that it survives the buffering that serde does for tags and `flatten`.
pub(super) fn mark_variant(index: usize, node: &mut Node<'_>) {
    let index = Node::Number(Number::Unsigned(index as u64));
    let value = std::mem::take(node);
    *node = Node::Object(vec![Member::new(MARKER, index), Member::new("", value)]);
}

/// A checked value as plain JSON again, for whatever reads it without serde.
pub(crate) fn without_markers(mut node: Node<'_>) -> Node<'_> {
    if node.get(MARKER).is_some() {
        return without_markers(node.take("").unwrap_or_default());
    }
    let unmark = |value: &mut Node<'_>| *value = without_markers(std::mem::take(value));
    match &mut node {
        Node::Array(items) => items.iter_mut().for_each(unmark),
        Node::Object(members) => members
            .iter_mut()
            .map(|member| &mut member.value)
            .for_each(unmark),
        _ => {}
    }
    node
}

/// The value of an untagged union, and which variant it is.
pub struct Variant<'de, E> {
    index: usize,
    value: Node<'de>,
    error: PhantomData<E>,
}

impl<'de, E: de::Error> Variant<'de, E> {
    /// Reads a value of the union `shape`. It is checked here unless it has been already.
    pub fn read<D: Deserializer<'de, Error = E>>(
        deserializer: D,
        shape: &Shape,
    ) -> Result<Self, E> {
        let mut node = Node::deserialize(deserializer)?;
        if node.get(MARKER).is_none() {
            check_input(shape, &mut node, Arguments::Strict).map_err(E::custom)?;
        }
        match (node.take(MARKER), node.take("")) {
            (Some(index), Some(value)) => {
                let index = usize::deserialize(index).map_err(E::custom)?;
                Ok(Self {
                    index,
                    value,
                    error: PhantomData,
                })
            }
            _ => Err(E::custom("the value fits no variant")),
        }
    }

    /// The position of the variant in the design.
    pub fn index(&self) -> usize {
        self.index
    }

    /// Reads the value as the variant's type.
    pub fn decode<T: Deserialize<'de>>(self) -> Result<T, E> {
        T::deserialize(self.value).map_err(E::custom)
    }
}
