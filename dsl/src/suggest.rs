//! Finding what a misspelt word was meant to be, and listing choices.

/// Words longer than this are not typed by hand, and comparing them is quadratic.
const LONGEST_WORD: usize = 80;

/// The candidate that `word` most likely misspells. Case, `_` and `-` count for nothing.
pub fn nearest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    nearest_of(word, &mut candidates.into_iter())
}

/// Not generic, so that it is compiled once and not for each caller.
fn nearest_of<'a>(word: &str, candidates: &mut dyn Iterator<Item = &'a str>) -> Option<&'a str> {
    if word.len() > LONGEST_WORD {
        return None;
    }
    let folded = fold(word);
    let tolerance = (folded.chars().count() / 3).min(3);
    candidates
        .filter(|candidate| *candidate != word && candidate.len().abs_diff(word.len()) <= 8)
        .map(|candidate| (strsim::osa_distance(&folded, &fold(candidate)), candidate))
        .filter(|(distance, _)| *distance <= tolerance)
        .min()
        .map(|(_, candidate)| candidate)
}

/// Lists words as "`a`, `b` or `c`", cutting a long list short.
pub fn one_of<T: std::fmt::Display>(words: impl IntoIterator<Item = T>) -> String {
    listed(&mut words.into_iter().map(|word| format!("`{word}`")))
}

/// Not generic, for the same reason as `nearest_of`.
fn listed(words: &mut dyn Iterator<Item = String>) -> String {
    const MOST: usize = 40;
    let mut quoted: Vec<_> = words.take(MOST + 1).collect();
    let last = match quoted.pop() {
        Some(_) if quoted.len() == MOST => "others".to_owned(),
        last => last.unwrap_or_default(),
    };
    if quoted.is_empty() {
        last
    } else {
        format!("{} or {last}", quoted.join(", "))
    }
}

fn fold(word: &str) -> String {
    let letters = word.chars().filter(|c| !matches!(c, '_' | '-' | ' '));
    letters.flat_map(char::to_lowercase).collect()
}
