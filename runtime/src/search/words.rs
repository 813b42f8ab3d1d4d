//! Splits names and prose into words, in any script.

/// A longer run of letters is data, such as a token in an example.
const LONGEST_WORD: usize = 48;

/// Each word in lower case, without accents. `listPullRequests` and `/pull_requests` are split.
/// A script that has no spaces gives each pair of neighbouring characters.
pub(super) fn words(text: &str) -> Vec<String> {
    let mut words = Vec::new();
    let runs = text.split(|c: char| !c.is_alphanumeric() && !is_accent(c));
    for run in runs.filter(|run| !run.is_empty()) {
        let run: Vec<char> = run.chars().filter(|c| !is_accent(*c)).collect();
        for part in run.chunk_by(|a, b| is_unspaced(*a) == is_unspaced(*b)) {
            match is_unspaced(part[0]) {
                true => words.extend(part.windows(part.len().min(2)).map(String::from_iter)),
                false => split_humps(part, &mut words),
            }
        }
    }
    words
}

fn split_humps(word: &[char], words: &mut Vec<String>) {
    let is_hump = |at: &usize| match (word[at - 1].is_uppercase(), &word[*at..]) {
        (false, [first, ..]) => first.is_uppercase(),
        // The last letter of `URL` begins no word in `URLs`.
        (true, [_, 's']) => false,
        (true, [first, second, ..]) => first.is_uppercase() && second.is_lowercase(),
        _ => false,
    };
    let mut start = 0;
    for end in (1..word.len()).filter(is_hump).chain([word.len()]) {
        if end - start <= LONGEST_WORD {
            let letters = word[start..end].iter().flat_map(|c| c.to_lowercase());
            words.push(letters.filter(|c| !is_accent(*c)).map(unaccented).collect());
        }
        start = end;
    }
}

fn is_accent(c: char) -> bool {
    matches!(c, '\u{300}'..='\u{36f}')
}

/// Thai, Lao, Myanmar, Khmer, Japanese and Chinese; and Korean, whose words take many endings.
fn is_unspaced(c: char) -> bool {
    matches!(
        c,
        '\u{e00}'..='\u{eff}'
            | '\u{1000}'..='\u{109f}'
            | '\u{1780}'..='\u{17ff}'
            | '\u{3040}'..='\u{9fff}'
            | '\u{ac00}'..='\u{d7af}'
    )
}

fn unaccented(c: char) -> char {
    const FAMILIES: &str = "aàáâãäåāăą cçćč dďđ eèéêëēėęě gğ iìíîïīįı lł nñńň oòóôõöøōő rř sśşšș \
        tţťț uùúûüūůűų yýÿ zźżž αά εέ ηή ιί οό υύ ωώ σς её ий";
    let family = || FAMILIES.split(' ').find(|family| family.contains(c));
    match c.is_ascii() {
        true => c,
        false => family().and_then(|one| one.chars().next()).unwrap_or(c),
    }
}
