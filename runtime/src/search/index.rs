//! Each term of a catalogue, with the tools that use it, weighed as BM25F does.

use std::collections::{BTreeMap, HashMap};

use super::document::{PARTS, Part};
use super::english::{is_stop_word, stem};
use super::words::words;

/// BM25's `k1`: how soon a term stops gaining by repetition.
const SATURATION: f32 = 1.2;
/// BM25's `b`: how much a long text is marked down.
const LENGTH_PENALTY: f32 = 0.4;

pub(super) struct Term {
    pub(super) text: String,
    pub(super) uses: Vec<Use>,
    /// Where it is in [`Index::spelled`].
    start: usize,
}

/// One tool's use of a term.
pub(super) struct Use {
    pub(super) tool: usize,
    /// How strongly the tool is about the term, from 0 to 1.
    pub(super) strength: f32,
    /// How much of the tool's headings the term makes up, from 0 to 1.
    pub(super) share: f32,
}

pub(super) struct Index {
    /// In the order of their text.
    terms: Vec<Term>,
    /// All terms with spaces between, so that one scan finds a text inside any of them.
    spelled: String,
}

impl Index {
    pub(super) fn new(tools: impl Iterator<Item = [Part; PARTS]>) -> Self {
        let mut stems = HashMap::new();
        let mut terms_of = |text: &str| -> Vec<String> {
            let words = words(text).into_iter().filter(|word| !is_stop_word(word));
            let stem = |word| {
                stems
                    .entry(word)
                    .or_insert_with_key(|word: &String| stem(word))
                    .clone()
            };
            words.map(stem).collect()
        };
        let tools: Vec<_> = tools
            .map(|parts| parts.map(|part| (terms_of(&part.text), part)))
            .collect();
        let usual_lengths: [f32; PARTS] = std::array::from_fn(|part| {
            let lengths = tools.iter().map(|parts| parts[part].0.len());
            let lengths = lengths.filter(|length| *length > 0);
            lengths.clone().sum::<usize>() as f32 / lengths.count().max(1) as f32
        });

        let mut uses = BTreeMap::<&str, Vec<Use>>::new();
        for (tool, parts) in tools.iter().enumerate() {
            let headings = parts.iter().filter(|(_, part)| part.is_heading).count() as f32;
            let mut counts = HashMap::<&str, (f32, f32)>::new();
            for ((terms, part), usual_length) in parts.iter().zip(usual_lengths) {
                let length = terms.len() as f32;
                let dilution = 1.0 - LENGTH_PENALTY + LENGTH_PENALTY * length / usual_length;
                for term in terms {
                    let (count, share) = counts.entry(term).or_default();
                    *count += part.weight / dilution;
                    *share += f32::from(part.is_heading) / (length * headings);
                }
            }
            for (term, (count, share)) in counts {
                uses.entry(term).or_default().push(Use {
                    tool,
                    strength: count / (count + SATURATION),
                    share,
                });
            }
        }

        let mut spelled = String::new();
        let term = |(text, uses): (&str, _)| {
            let start = spelled.len();
            spelled.extend([text, " "]);
            let text = text.to_owned();
            Term { text, uses, start }
        };
        let terms = uses.into_iter().map(term).collect();
        Self { terms, spelled }
    }

    pub(super) fn term(&self, text: &str) -> Option<&Term> {
        let first = self.starting_with(text).next();
        first.filter(|term| term.text == text)
    }

    pub(super) fn starting_with<'i>(&'i self, start: &str) -> impl Iterator<Item = &'i Term> {
        let first = self.terms.partition_point(|term| *term.text < *start);
        let rest = self.terms[first..].iter();
        rest.take_while(move |term| term.text.starts_with(start))
    }

    pub(super) fn containing<'i>(&'i self, text: &str) -> impl Iterator<Item = &'i Term> {
        let places = memchr::memmem::find_iter(self.spelled.as_bytes(), text);
        places.map(|at| &self.terms[self.terms.partition_point(|term| term.start <= at) - 1])
    }
}
