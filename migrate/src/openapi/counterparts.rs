//! The operations that a design's requests go to.

use std::collections::{HashMap, HashSet};

use indexmap::IndexMap;
use mcp_gen_dsl::Design;
use mcp_gen_listing::Error;

use super::source::{OpenApi, Source};
use super::{Choices, import, media, operations, parameters, refusal};

/// What a document says of a design's requests.
pub struct Counterparts {
    /// The import of their operations, if there are any.
    pub design: Option<Design>,
    /// For each request's API and route, the name of its operation. The routes of other APIs are absent.
    pub names: HashMap<(String, String), Option<String>>,
}

impl OpenApi {
    pub fn counterparts(&self, design: &Design) -> Result<Counterparts, Error> {
        self.with_source(|source| counterparts(source, design))
    }
}

fn counterparts(source: Source<'_>, design: &Design) -> Result<Counterparts, Error> {
    let all = operations::all(source, &mut Vec::new()).map_err(refusal)?;
    let (mut exact, mut by_length) = (HashMap::new(), HashMap::<_, Vec<_>>::new());
    // Operations share a route when only a query or a fragment tells their paths apart.
    let mut namesakes = HashMap::new();
    for operation in &all {
        let segments = segments(&parameters::route(operation, &IndexMap::new()).0);
        let method = operation.method.as_str();
        namesakes.insert(
            (operation.name.as_str(), method, segments.clone()),
            operation,
        );
        exact.entry((method, segments.clone())).or_insert(operation);
        by_length
            .entry((method, segments.len()))
            .or_default()
            .push((segments, operation));
    }
    let (mut names, mut chosen, mut described) = (HashMap::new(), IndexMap::new(), HashSet::new());
    for endpoint in design.endpoints() {
        let request = endpoint.request;
        let (method, own) = (request.method.as_str(), segments(&request.path));
        // A design may have written out the value of a variable.
        let fits = |theirs: &[String]| {
            theirs
                .iter()
                .zip(&own)
                .all(|(theirs, own)| theirs == own || (theirs == "{}" && !own.is_empty()))
        };
        let namesake = namesakes.get(&(endpoint.name.as_str(), method, own.clone()));
        let found = namesake
            .or(exact.get(&(method, own.clone())))
            .copied()
            .or_else(|| {
                let near = by_length
                    .get(&(method, own.len()))?
                    .iter()
                    .filter(|(theirs, _)| fits(theirs));
                near.min_by_key(|(theirs, _)| theirs.iter().filter(|one| *one == "{}").count())
                    .map(|(_, operation)| *operation)
            });
        if let Some(operation) = found {
            let kind = request.body.as_ref().map(|kind| kind.as_str());
            let kind = kind.map_or("json".to_owned(), |kind| {
                if kind.contains('/') {
                    let essence = media::kind(kind);
                    media::with_parameters(&essence, kind).unwrap_or(essence)
                } else {
                    kind.to_owned()
                }
            });
            chosen.entry(&operation.name).or_insert((operation, kind));
            described.insert(&request.api);
        }
        let route = format!("{method} {}", request.path);
        names.insert(
            (request.api.clone(), route),
            found.map(|operation| operation.name.clone()),
        );
    }
    names.retain(|(api, _), _| described.is_empty() || described.contains(api));
    let chosen: Vec<_> = chosen
        .values()
        .map(|(operation, kind)| (*operation, Some(kind.as_str())))
        .collect();
    let imported = (!chosen.is_empty())
        .then(|| import(source, &chosen, &Choices::default(), Vec::new(), true));
    Ok(Counterparts {
        design: imported.transpose()?.map(|(_, design)| design),
        names,
    })
}

/// Without the names of variables, which are never sent.
fn segments(path: &str) -> Vec<String> {
    let blank = |piece: &str| {
        piece
            .split_once('{')
            .map_or(piece.to_owned(), |(text, _)| format!("{text}{{}}"))
    };
    let blanked: String = path.split_inclusive('}').map(blank).collect();
    blanked.split('/').map(str::to_owned).collect()
}
