//! Ranks tools for a query, with no model and no network. A server and a hub share it.

mod document;
mod english;
mod index;
mod query;
mod words;

use std::collections::HashMap;
use std::sync::Arc;

use futures_util::FutureExt;
use futures_util::future::BoxFuture;

pub(crate) use self::document::Document;
use self::index::Index;
use crate::base::Error;

pub(crate) const SEARCH_TOOLS: &str = "search_tools";
pub(crate) const CALL_TOOL: &str = "call_tool";
pub(crate) const CALL_READ_ONLY_TOOL: &str = "call_read_only_tool";

/// A tool that a [ranker](crate::Builder::ranker) may choose.
#[derive(Clone, Debug)]
pub struct Candidate {
    document: Arc<Document>,
    score: f32,
}

impl Candidate {
    /// The name to give back.
    pub fn name(&self) -> &str {
        &self.document.name
    }

    /// Its title; empty if it has none.
    pub fn title(&self) -> &str {
        &self.document.title
    }

    /// Its description; empty if it has none.
    pub fn description(&self) -> &str {
        &self.document.description
    }

    /// Its tags. In a hub, the name of its server.
    pub fn tags(&self) -> &[String] {
        &self.document.tags
    }

    /// Its built-in score: 0 if no word matches. Only the scores of one query can be compared.
    pub fn score(&self) -> f32 {
        self.score
    }
}

type Rank =
    dyn Fn(String, Vec<Candidate>) -> BoxFuture<'static, Result<Vec<String>, Error>> + Send + Sync;

/// A user's own ranking.
#[derive(Clone)]
pub(crate) struct Ranker(Arc<Rank>);

impl Ranker {
    pub(crate) fn new<F>(rank: impl Fn(String, Vec<Candidate>) -> F + Send + Sync + 'static) -> Self
    where
        F: Future<Output = Result<Vec<String>, Error>> + Send + 'static,
    {
        Self(Arc::new(move |query, tools| rank(query, tools).boxed()))
    }
}

/// Tools that can be searched. Each is known by its position.
pub(crate) struct Corpus {
    documents: Vec<Arc<Document>>,
    index: Index,
}

impl Corpus {
    pub(crate) fn new(documents: impl Iterator<Item = Document>) -> Self {
        let documents: Vec<_> = documents.map(Arc::new).collect();
        let index = Index::new(documents.iter().map(|document| document.parts()));
        Self { documents, index }
    }

    /// The visible tools that match, best first. A query that is a tool's name or alias puts that one first.
    pub(crate) async fn search(
        &self,
        query: &str,
        visible: &[bool],
        ranker: Option<&Ranker>,
    ) -> Vec<usize> {
        let mut scores = query::scores(&self.index, query, visible);
        let mut order = Vec::from_iter((0..visible.len()).filter(|tool| visible[*tool]));
        for tool in &order {
            scores[*tool] *= self.documents[*tool].standing();
        }
        let is_named = |tool: &usize| self.documents[*tool].name == query.trim();
        let was_named = |tool: &usize| {
            self.documents[*tool]
                .aliases
                .iter()
                .any(|alias| alias == query.trim())
        };
        let named = order.iter().copied().find(is_named);
        let named = named.or_else(|| order.iter().copied().find(was_named));
        order.sort_by(|a, b| scores[*b].total_cmp(&scores[*a]));

        let chosen = match ranker {
            Some(ranker) => self.ask(ranker, query, &order, &scores).await,
            None => None,
        };
        order.retain(|tool| scores[*tool] > 0.0);
        let others = chosen.unwrap_or(order).into_iter();
        let others = others.filter(|tool| Some(*tool) != named);
        named.into_iter().chain(others).collect()
    }

    /// Only names that were offered count, so a ranker cannot reveal a hidden tool.
    async fn ask(
        &self,
        ranker: &Ranker,
        query: &str,
        order: &[usize],
        scores: &[f32],
    ) -> Option<Vec<usize>> {
        let candidate = |tool: &usize| Candidate {
            document: Arc::clone(&self.documents[*tool]),
            score: scores[*tool],
        };
        let names = ranker.0(query.to_owned(), order.iter().map(candidate).collect()).await;
        let warn = |error: &Error| {
            tracing::warn!("the ranker failed, so the built-in order is used: {error:#}")
        };
        let names = names.inspect_err(warn).ok()?;
        let mut offered: HashMap<_, _> = (order.iter())
            .map(|tool| (self.documents[*tool].name.as_str(), *tool))
            .collect();
        let chosen = names
            .iter()
            .filter_map(|name| offered.remove(name.as_str()));
        Some(chosen.collect())
    }
}
