//! The names, fields and traits of generated types, and what an `Error` tells.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use mcp_gen_runtime::serde_json::{self, Value, json};
use mcp_gen_runtime::{Error, jiff, rust_decimal, uuid};

use super::Tried;
use crate::generated::{Checked, CheckedLevel, Event, Filter, Label, Scalars, Speed, Target};
use crate::stock::{Size, StockError};

pub fn generated_types() -> Tried {
    let scalars = Scalars {
        string: String::new(),
        boolean: true,
        integer: 1_i64,
        number: 1_f64,
        i8: 1_i8,
        i16: 1_i16,
        i32: 1_i32,
        i64: 1_i64,
        u8: 1_u8,
        u16: 1_u16,
        u32: 1_u32,
        u64: 1_u64,
        usize: 1_usize,
        f32: 1_f32,
        f64: 1_f64,
        uuid: uuid::Uuid::nil(),
        date: jiff::civil::date(2026, 7, 28),
        datetime: jiff::Timestamp::UNIX_EPOCH,
        decimal: rust_decimal::Decimal::ONE,
        bytes: vec![0_u8, 255],
        any: Value::Null,
        array: vec![1_u8],
        map: BTreeMap::from([("a".to_owned(), true)]),
    };
    assert_eq!(serde_json::to_value(scalars)?["bytes"], "AP8=");

    let mut checked: Checked = serde_json::from_value(json!({"speed": "slow"}))?;
    checked.label = Some(Label::from("tin"));
    checked.speed = Speed::VeryFast;
    checked.level = Some(CheckedLevel::Minus1);
    checked.owner = Some(None);
    checked.secret = Some("hunter2".to_owned());
    checked.r#type = Some("t".to_owned());
    checked.second_factor = Some(true);
    checked.size = Some(Size {
        width: 1,
        height: None,
    });
    checked.filter = Some(Filter::Not {
        of: Box::new(Filter::All),
    });
    checked.target = Some(Target::Handle("@ada".to_owned()));
    checked.event = Some(Event {
        name: "e".to_owned(),
        extra: BTreeMap::new(),
    });
    let text = serde_json::to_string(&checked.clone())?;
    assert_eq!(serde_json::from_str::<Checked>(&text)?, checked);
    assert!(!format!("{checked:?}").contains("hunter2"));

    assert_ne!(Target::String("1".to_owned()), Target::Integer(1));
    assert_eq!(Speed::VeryFast.as_str(), "very-fast");
    assert_eq!(i64::from(CheckedLevel::N2), 2);
    assert_eq!(CheckedLevel::try_from(2_i64).ok(), Some(CheckedLevel::N2));
    let speeds = [Speed::Slow; 2];
    assert_eq!(BTreeSet::from(speeds).len(), HashSet::from(speeds).len());
    Ok(())
}

pub fn errors() {
    let error = Error::from(StockError::Withdrawn);
    assert!(matches!(error.downcast_ref(), Some(StockError::Withdrawn)));
    assert_eq!(error.chain().count(), 1);
    assert_eq!(error.to_string(), "withdrawn");
    assert!(error.into_inner().is::<StockError>());
}
