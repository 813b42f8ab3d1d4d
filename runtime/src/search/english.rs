//! What the ranking knows of English. Other languages do without it.

use std::collections::{HashMap, HashSet};
use std::sync::LazyLock;

use frostem::{Algorithm, Stemmer};

/// English words that say nothing about a tool.
const STOP_WORDS: &str = "\
    a about above after again against also am an and any anything are as at be because been before \
    being below between both but by can could d did do does doing during each for from further had \
    has have having he her here hers him his how i if in into is it its itself just like ll m may me \
    might more most much must my myself need of on once only or other our ours over own please re s \
    same shall she should so some someone something such t than thank thanks that the their them \
    then there these they this those through to too under until us ve very want was we were what \
    when where whether which while who whom why will with would you your yours";

/// Words that any request may hold. A catalogue is too small a sample to show how common they are.
const COMMON_WORDS: &str = "\
    able actually all allow already always another around ask assist available back based best \
    better big certain come current detail different easy even ever every few find first get give go \
    good great hello help hi include information interested keep kind know large last let little \
    long look lot make many maybe new next now offer often one part particular people possible \
    provide quick real really related right say see several show small specific still sure take tell \
    thing think time today try two use various way well work";

/// Only what all APIs share: the things that are done to a record, and usual abbreviations.
/// In a query, each word of a row also finds the words on the left.
const SYNONYMS: &[(&str, &str)] = &[
    ("get retrieve fetch read", "show view display"),
    ("list", "show enumerate"),
    ("create add post", "make new register insert"),
    ("update edit modify patch set", "change"),
    ("delete remove destroy", "drop erase"),
    ("search find query", "lookup"),
    ("cancel abort stop", ""),
    ("start run trigger", "begin launch"),
    ("enable activate", ""),
    ("disable deactivate", ""),
    ("check verify validate", ""),
    ("repository repo", ""),
    ("organization organisation org", ""),
    ("configuration config", ""),
    ("directory folder", ""),
    ("database db", ""),
];

/// The form under which a word is indexed.
pub(super) fn stem(word: &str) -> String {
    Stemmer::new(Algorithm::English).stem(word).into_owned()
}

pub(super) fn is_stop_word(word: &str) -> bool {
    static WORDS: LazyLock<HashSet<&str>> = LazyLock::new(|| STOP_WORDS.split(' ').collect());
    WORDS.contains(word)
}

pub(super) fn is_common(term: &str) -> bool {
    static TERMS: LazyLock<HashSet<String>> = LazyLock::new(|| stems(COMMON_WORDS).collect());
    TERMS.contains(term)
}

/// The stems that a stem of a query also finds.
pub(super) fn synonyms(term: &str) -> &'static [String] {
    static TERMS: LazyLock<HashMap<String, Vec<String>>> = LazyLock::new(|| {
        let mut terms = HashMap::<_, Vec<_>>::new();
        for (found, only_asked) in SYNONYMS {
            for asked in stems(found).chain(stems(only_asked)) {
                terms.entry(asked).or_default().extend(stems(found));
            }
        }
        terms
    });
    TERMS.get(term).map_or(&[], Vec::as_slice)
}

fn stems(words: &str) -> impl Iterator<Item = String> {
    words.split_whitespace().map(stem)
}
