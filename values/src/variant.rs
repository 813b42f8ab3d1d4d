//! Carries the checker's choice of variant through serde, which would choose by type alone.

use std::marker::PhantomData;

use serde::de::{self, Deserialize, Deserializer};

use crate::check::check_result;
use crate::{Node, Repairs, Shape};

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
        shape: &Shape<'_>,
    ) -> Result<Self, E> {
        let mut node = Node::deserialize(deserializer)?;
        if !matches!(node, Node::Chosen(..)) {
            check_result(shape, &mut node, Repairs::Strict).map_err(E::custom)?;
        }
        let Node::Chosen(index, value) = node else {
            return Err(E::custom("the value fits no variant"));
        };
        Ok(Self {
            index,
            value: *value,
            error: PhantomData,
        })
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
