//! Numbers that keep their digits.

use std::cmp::Ordering;
use std::fmt;

/// A finite number. Two are equal when their values are: `1.0` equals `1`.
#[derive(Clone, Debug)]
pub struct Number {
    text: String,
}

impl Number {
    /// Reads a number of YAML's core schema. Spellings that JSON lacks (`+1`, `.5`, `0x1F`) become JSON's.
    /// Like other YAML readers, it takes `007` for text.
    pub fn parse(text: &str) -> Option<Self> {
        for (prefix, radix) in [("0x", 16), ("0o", 8)] {
            if let Some(digits) = text.strip_prefix(prefix) {
                let value = i128::from_str_radix(digits, radix).ok();
                return value
                    .filter(|_| !digits.starts_with(['+', '-']))
                    .map(Self::from);
            }
        }
        let parts = Parts::of(text);
        let digits = |text: &str| text.bytes().all(|byte| byte.is_ascii_digit());
        let valid = digits(parts.whole)
            && digits(parts.fraction)
            && !(parts.whole.len() > 1 && parts.whole.starts_with('0'))
            && text.parse::<f64>().is_ok_and(f64::is_finite);
        if !valid {
            return None;
        }
        let Parts {
            sign,
            whole,
            fraction,
            exponent,
        } = parts;
        let whole = if whole.is_empty() { "0" } else { whole };
        let point = if fraction.is_empty() { "" } else { "." };
        let text = format!("{sign}{whole}{point}{fraction}{exponent}");
        Some(Self { text })
    }

    /// The digits as typed; always a JSON number.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The exact value, if it is whole and fits: `30.0` and `1e3` do.
    pub fn as_i128(&self) -> Option<i128> {
        let (mantissa, power) = self.as_decimal()?;
        mantissa.checked_mul(10_i128.checked_pow(u32::try_from(power).ok()?)?)
    }

    /// The nearest `f64`.
    pub fn as_f64(&self) -> f64 {
        self.text.parse().unwrap_or_default()
    }

    /// The exact value as `mantissa * 10^power`, the mantissa not ending in a zero; none past 38 digits.
    pub fn as_decimal(&self) -> Option<(i128, i32)> {
        let parts = Parts::of(&self.text);
        let digits = format!("{}{}", parts.whole, parts.fraction);
        let significant = digits.trim_end_matches('0');
        if significant.is_empty() {
            return Some((0, 0));
        }
        let exponent = match parts.exponent.get(1..) {
            Some(exponent) => exponent.parse::<i32>().ok()?,
            None => 0,
        };
        let power = exponent
            .checked_add(i32::try_from(digits.len() - significant.len()).ok()?)?
            .checked_sub(i32::try_from(parts.fraction.len()).ok()?)?;
        Some((format!("{}{significant}", parts.sign).parse().ok()?, power))
    }

    /// Orders by value: exactly for whole numbers, else as `f64`s.
    pub fn compare(&self, other: &Self) -> Ordering {
        match (self.as_i128(), other.as_i128()) {
            (Some(left), Some(right)) => left.cmp(&right),
            _ => (self.as_f64() + 0.0).total_cmp(&(other.as_f64() + 0.0)),
        }
    }
}

/// A decimal number, cut up. The exponent keeps its `e`.
struct Parts<'a> {
    sign: &'static str,
    whole: &'a str,
    fraction: &'a str,
    exponent: &'a str,
}

impl<'a> Parts<'a> {
    fn of(text: &'a str) -> Self {
        let sign = if text.starts_with('-') { "-" } else { "" };
        let text = text.strip_prefix(['-', '+']).unwrap_or(text);
        let (digits, exponent) = text.split_at(text.find(['e', 'E']).unwrap_or(text.len()));
        let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
        Self {
            sign,
            whole,
            fraction,
            exponent,
        }
    }
}

impl From<i128> for Number {
    fn from(value: i128) -> Self {
        let text = value.to_string();
        Self { text }
    }
}

impl PartialEq for Number {
    fn eq(&self, other: &Self) -> bool {
        self.compare(other).is_eq()
    }
}

impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

/// As an integer if it was typed as one and fits 64 bits, else as an `f64`.
impl serde::Serialize for Number {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if let Ok(value) = self.text.parse() {
            serializer.serialize_u64(value)
        } else if let Ok(value) = self.text.parse() {
            serializer.serialize_i64(value)
        } else {
            serializer.serialize_f64(self.as_f64())
        }
    }
}
