//! Tells what the engine makes of patterns, for comparison with JavaScript's.
//!
//! Reads a JSON list of `[pattern, texts]`. Writes for each `null` if it is refused, or else its published spelling and
//! which texts it matches: on a typed field, as a `pattern` in a schema, and as a key of `patternProperties`.

use std::error::Error;
use std::io;

use mcp_gen_values::automaton::{accepts, states_of};
use mcp_gen_values::ecma::Translation;
use mcp_gen_values::validator::compile;
use serde_json::{Value, json};

fn main() -> Result<(), Box<dyn Error>> {
    let cases: Vec<(String, Vec<String>)> = serde_json::from_reader(io::stdin().lock())?;
    let verdicts = cases.iter().map(|(written, texts)| {
        verdict(written, texts).map_err(|error| format!("{written}: {error}"))
    });
    println!("{}", verdicts.collect::<Result<Value, _>>()?);
    Ok(())
}

fn verdict(written: &str, texts: &[String]) -> Result<Value, Box<dyn Error>> {
    let Some((pattern, field)) = (Translation::parse(written).ok())
        .map(|pattern| (pattern.clone(), pattern.to_pattern()))
        .filter(|(_, field)| field.compile().is_ok())
    else {
        return Ok(Value::Null);
    };
    // Generated code holds a table where there is one.
    let table = states_of(&pattern.translated).filter(|_| !pattern.fancy);
    let keyword = compile(&json!({"pattern": written}))?;
    let key = compile(&json!({"patternProperties": {written: false}}))?;
    let matches = texts.iter().map(|text| {
        [
            (table.as_ref()).map_or_else(|| field.is_match(text), |states| accepts(states, text)),
            keyword.is_valid(&json!(text)),
            !key.is_valid(&json!({text: 0})),
        ]
    });
    Ok(json!({"published": pattern.source, "matches": matches.collect::<Vec<_>>()}))
}
