//! A small pattern as a table of states, so that a server which has only those links no regex engine.

/// Whether a text may end here, and the steps from here: three bytes for each, which are the first
/// and the last byte that take it, and the state that it leads to. A text begins in state 0.
pub type State<Steps = &'static [u8]> = (bool, Steps);

pub fn accepts(states: &[State<impl AsRef<[u8]>>], text: &str) -> bool {
    let end = text.bytes().try_fold(0, |at: usize, byte| {
        let (steps, _) = states.get(at)?.1.as_ref().as_chunks();
        let takes = |[first, last, _]: &&[u8; 3]| (*first..=*last).contains(&byte);
        steps.iter().find(takes).map(|[.., to]| usize::from(*to))
    });
    end.and_then(|at| states.get(at))
        .is_some_and(|(may_end, _)| *may_end)
}

#[cfg(feature = "ecma")]
pub use build::states_of;

#[cfg(feature = "ecma")]
mod build {
    use regex_automata::Input;
    use regex_automata::hybrid::dfa::DFA;
    use regex_automata::nfa::thompson;

    use super::State;

    /// Beyond this, a table would be long to read in generated code.
    const MOST_STATES: usize = 48;

    /// Whether a text may end here, and the state that each byte leads to, if any.
    type Row = (bool, Vec<Option<usize>>);

    /// The smallest table for a pattern of the `regex` crate, if it is small.
    pub fn states_of(pattern: &str) -> Option<Vec<State<Vec<u8>>>> {
        let rows = minimal(&explore(pattern)?);
        let states = rows.into_iter().map(|(may_end, targets)| {
            let mut steps = Vec::new();
            let bytes: Vec<_> = (0..=u8::MAX).zip(targets).collect();
            for run in bytes.chunk_by(|one, next| one.1 == next.1) {
                if let (first, Some(to)) = run[0] {
                    steps.extend([first, run[run.len() - 1].0, u8::try_from(to).ok()?]);
                }
            }
            Some((may_end, steps))
        });
        states.collect()
    }

    fn explore(pattern: &str) -> Option<Vec<Row>> {
        let dfa = DFA::builder()
            // Clearing the cache would renumber the states.
            .configure(DFA::config().minimum_cache_clear_count(Some(0)))
            .thompson(thompson::Config::new().nfa_size_limit(Some(64 << 10)))
            .build(pattern)
            .ok()?;
        // Byte by byte, `\B` would also match inside a character.
        if dfa.get_nfa().look_set_any().contains_word() {
            return None;
        }
        let cache = &mut dfa.create_cache();
        // `None` is the state after a match, whatever follows it.
        let mut found = vec![Some(dfa.start_state_forward(cache, &Input::new("")).ok()?)];
        let mut rows = Vec::new();
        while let Some(&state) = found.get(rows.len()) {
            let Some(state) = state else {
                rows.push((true, vec![Some(rows.len()); 256]));
                continue;
            };
            let mut targets = Vec::new();
            for byte in 0..=u8::MAX {
                let next = dfa.next_state(cache, state, byte).ok()?;
                targets.push(
                    (!next.is_dead())
                        .then(|| place_in(&mut found, Some(next).filter(|next| !next.is_match()))),
                );
            }
            if found.len() > MOST_STATES {
                return None;
            }
            rows.push((dfa.next_eoi_state(cache, state).ok()?.is_match(), targets));
        }
        Some(rows)
    }

    /// Merges the states that no text tells apart. There is one such table, so generated code does
    /// not change with the version of the library.
    fn minimal(rows: &[Row]) -> Vec<Row> {
        let mut groups = vec![0; rows.len()];
        loop {
            let mut merged = Vec::new();
            let finer = rows.iter().map(|(may_end, targets)| {
                let targets = targets.iter().map(|to| to.map(|to| groups[to]));
                place_in(&mut merged, (*may_end, targets.collect()))
            });
            let finer: Vec<_> = finer.collect();
            if finer == groups {
                return merged;
            }
            groups = finer;
        }
    }

    fn place_in<T: PartialEq>(list: &mut Vec<T>, item: T) -> usize {
        let place = list.iter().position(|other| *other == item);
        place.unwrap_or_else(|| {
            list.push(item);
            list.len() - 1
        })
    }
}

#[cfg(all(test, feature = "ecma"))]
mod tests {
    use super::*;

    #[test]
    fn a_table_agrees_with_the_engine_on_every_short_text() {
        let mut texts = vec![String::new()];
        for _ in 0..4 {
            let longer = |text: &String| {
                "ab0-\né🙂"
                    .chars()
                    .map(|c| format!("{text}{c}"))
                    .collect::<Vec<_>>()
            };
            texts = texts
                .iter()
                .flat_map(longer)
                .chain([String::new()])
                .collect();
        }
        let patterns =
            r"^[a-z][a-z0-9-]*$ ab a$ ^ $ ^$ a* ^(a|ab)(0|b0)$ ^[^a]{2}$ é|^- (?m)^a$ a+?b [a&&b]";
        for pattern in patterns.split(' ') {
            let (states, engine) = (
                states_of(pattern).unwrap(),
                regex::Regex::new(pattern).unwrap(),
            );
            for text in &texts {
                assert_eq!(
                    accepts(&states, text),
                    engine.is_match(text),
                    "{pattern} on {text:?}"
                );
            }
        }
    }

    #[test]
    fn a_table_is_the_smallest_one() {
        let expected = [
            (false, b"az\x01".to_vec()),
            (true, b"09\x01az\x01".to_vec()),
        ];
        assert_eq!(states_of("^[a-z][a-z0-9]*$").unwrap(), expected);
        assert_eq!(states_of("^([a-z][0-9]*)+$").unwrap(), expected);
    }

    #[test]
    fn large_patterns_and_word_boundaries_have_none() {
        for pattern in ["^a{60}$", "^[^<>]{0,10000}$", "a[ab]{20}$", r"(?-u:\B)"] {
            assert_eq!(states_of(pattern), None, "{pattern}");
        }
    }
}
