//! Scores each tool for a query. A hidden tool does not count towards how rare a word is, so the
//! order of the others tells nothing of its words.

use super::english::{is_common, is_stop_word, stem, synonyms};
use super::index::{Index, Term};
use super::words::words;

/// Bounds the work of one search. Later words are ignored.
const MOST_WORDS: usize = 100;

// What a term is worth beside the word of the query itself.
const SYNONYM: f32 = 0.8;
/// `web hook` finds `webhook`.
const JOINED: f32 = 0.8;
/// `config` finds `configmap`, and the reverse.
const SAME_START: f32 = 0.6;
const MISSPELT: f32 = 0.5;
/// `map` finds `configmap`, and `facturas` finds `facturar`.
const RELATED: f32 = 0.4;

const COMMON_WORD: f32 = 0.4;
/// The most that a tool gains when the query has every word of its name and summary.
const FULL_COVER: f32 = 0.8;
const IMPLIED_ACTION: f32 = 1.12;
const UNASKED_DELETION: f32 = 0.8;

/// The shortest text that is looked for inside other words, in characters.
const SHORTEST_PART: usize = 4;

pub(super) fn scores(index: &Index, query: &str, visible: &[bool]) -> Vec<f32> {
    let all_words = words(query);
    let words = all_words.iter().filter(|word| !is_stop_word(word));
    let words: Vec<_> = words.map(String::as_str).take(MOST_WORDS).collect();
    let stems: Vec<_> = words.iter().map(|word| stem(word)).collect();
    let tools = visible.iter().filter(|is_visible| **is_visible).count() as f32;
    let users = |term: &Term| term.uses.iter().filter(|one| visible[one.tool]).count() as f32;

    // For each tool its score, and how much of its headings the query covers.
    let mut totals = vec![(0.0, 0.0); visible.len()];
    for (at, own) in stems.iter().enumerate() {
        if stems[..at].contains(own) {
            continue;
        }
        // A leading `get` or `make` is the action, and no filler.
        let is_filler = is_common(own) && (at > 0 || synonyms(own).is_empty());
        let repeats = stems.iter().filter(|other| *other == own).count() as f32;
        let weight = if is_filler { COMMON_WORD } else { 1.0 };
        let own_users = index.term(own).map_or(0.0, users);

        let mut best = vec![(0.0_f32, 0.0_f32); visible.len()];
        for (term, likeness) in matches(index, &words, at, own, own_users == 0.0) {
            // A rare relative of a word must not outweigh the word.
            let users = users(term).max(own_users);
            let rarity = (1.0 + (tools - users + 0.5) / (users + 0.5)).ln().powf(1.3);
            for one in &term.uses {
                let (score, cover) = &mut best[one.tool];
                *score = score.max(likeness * rarity * one.strength);
                *cover = cover.max(likeness * one.share);
            }
        }
        for (total, (score, cover)) in totals.iter_mut().zip(best) {
            total.0 += weight * repeats.sqrt() * score;
            total.1 += weight * cover;
        }
    }
    let scores = totals.into_iter();
    let mut scores =
        Vec::from_iter(scores.map(|(score, cover)| score * (1.0 + FULL_COVER * cover)));
    weigh_actions(index, &all_words, &stems, &mut scores);
    scores
}

/// The terms that the word at `at` finds, each with its likeness. `own` is the word's stem.
fn matches<'i>(
    index: &'i Index,
    words: &[&str],
    at: usize,
    own: &str,
    is_unknown: bool,
) -> Vec<(&'i Term, f32)> {
    let mut found = Vec::new();
    let mut add = |text: &str, likeness| found.extend(index.term(text).map(|it| (it, likeness)));
    add(own, 1.0);
    synonyms(own).iter().for_each(|other| add(other, SYNONYM));
    for pair in words[at.saturating_sub(1)..].windows(2).take(at.min(1) + 1) {
        add(&stem(&pair.concat()), JOINED);
    }
    for (end, _) in words[at].char_indices().skip(SHORTEST_PART) {
        add(&words[at][..end], SAME_START);
    }

    let starts = Vec::from_iter(own.char_indices().map(|(start, _)| start));
    if starts.len() >= SHORTEST_PART {
        found.extend(
            index
                .containing(own)
                .map(|term| match term.text.starts_with(own) {
                    true => (term, SAME_START),
                    false => (term, RELATED),
                }),
        );
    }
    // Where the stemmer does not know the language, two last letters may be an ending.
    if let Some(end) = starts.get(starts.len().saturating_sub(2).max(SHORTEST_PART + 1)) {
        found.extend(
            index
                .starting_with(&own[..*end])
                .map(|term| (term, RELATED)),
        );
    }
    if is_unknown && starts.len() > SHORTEST_PART {
        let is_near = |term: &&Term| {
            term.text.len().abs_diff(own.len()) <= 1 && strsim::osa_distance(&term.text, own) == 1
        };
        let near = index.starting_with(&own[..starts[2]]).filter(is_near);
        found.extend(near.map(|term| (term, MISSPELT)));
    }
    found
}

/// An API has several tools for each thing. Where a query names none of their actions, `fork a
/// repository` most likely creates, and `forks of a repository` reads. Neither deletes.
fn weigh_actions(index: &Index, words: &[String], stems: &[String], scores: &mut [f32]) {
    let names = |action: &str| {
        let action = stem(action);
        stems.iter().any(|one| synonyms(one).contains(&action))
    };
    let mut scale = |actions: &[&str], factor: f32| {
        let terms = actions
            .iter()
            .filter_map(|action| index.term(&stem(action)));
        let uses = terms.flat_map(|term| &term.uses);
        uses.filter(|one| one.share > 0.0)
            .for_each(|one| scores[one.tool] *= factor);
    };
    if !names("delete") {
        scale(&["delete", "remove"], UNASKED_DELETION);
    }
    let actions = ["get", "list", "search", "create", "update", "delete"];
    if !actions.into_iter().any(names) {
        let is_article = |word: &String| word == "a" || word == "an";
        let is_order = matches!(words, [verb, rest @ ..]
            if !is_stop_word(verb) && !verb.ends_with('s') && rest.iter().take(2).any(is_article));
        scale(
            if is_order {
                &["create"]
            } else {
                &["get", "list"]
            },
            IMPLIED_ACTION,
        );
    }
}
