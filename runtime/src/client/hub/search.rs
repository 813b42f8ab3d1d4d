//! One search over the tools of all servers, those that they do not list included.

use std::collections::BTreeMap;
use std::sync::Arc;

use futures_util::future::join_all;
use serde::Deserialize;
use serde_json::json;

use super::{Hub, HubTool, Member, State};
use crate::base::Error;
use crate::client::{Client, Tool};
use crate::search::{
    CALL_READ_ONLY_TOOL, CALL_TOOL, Candidate, Corpus, Document, Ranker, SEARCH_TOOLS,
};
use crate::value::Node;

const STAND_INS: [&str; 3] = [SEARCH_TOOLS, CALL_TOOL, CALL_READ_ONLY_TOOL];

pub(super) struct Searchable {
    tools: Vec<HubTool>,
    corpus: Corpus,
}

impl Hub {
    /// The tools that best match a query, best first, as a server's `search_tools` ranks them.
    ///
    /// A server that lists `search_tools` in place of its catalogue is asked too, and
    /// [`call_tool`](Self::call_tool) then knows what it found. If it fails, that is logged.
    pub async fn search_tools(&self, query: &str, limit: usize) -> Vec<HubTool> {
        let searching: Vec<_> = {
            let state = self.shared.state.lock();
            let members = state.members.iter().filter(|(_, member)| member.searches());
            members
                .map(|(name, member)| (name.clone(), member.client.clone()))
                .collect()
        };
        let asked = searching
            .iter()
            .map(|(name, client)| ask(name, client, query, limit));
        let answers = join_all(asked).await;

        let mut found = BTreeMap::new();
        let (searchable, ranker) = {
            let mut state = self.shared.state.lock();
            for ((server, _), tools) in searching.into_iter().zip(answers) {
                let tools = state.remember(&server, tools);
                found.insert(server, tools);
            }
            (state.searchable(), state.ranker.clone())
        };
        // What an earlier search found may have been hidden since.
        let is_offered = |tool: &HubTool| match found.get(&tool.server) {
            Some(tools) => tools.iter().any(|one| one.name == tool.name),
            None => true,
        };
        let visible = Vec::from_iter(searchable.tools.iter().map(is_offered));
        let order = searchable
            .corpus
            .search(query, &visible, ranker.as_ref())
            .await;
        let ranked = order.into_iter().map(|at| &searchable.tools[at]);
        if ranker.is_some() {
            return ranked.take(limit).cloned().collect();
        }

        // A server knows its whole catalogue, so its own order decides which tool takes each of its places.
        let mut queues: BTreeMap<_, _> = (found.into_iter())
            .map(|(server, tools)| (server, tools.into_iter()))
            .collect();
        let place = |tool: &HubTool| match queues.get_mut(&tool.server) {
            Some(queue) => queue.next(),
            None => Some(tool.clone()),
        };
        let mut best = Vec::from_iter(ranked.filter_map(place).take(limit));
        best.extend(queues.into_values().flatten().take(limit - best.len()));
        best
    }

    /// Ranks the results of [`search_tools`](Self::search_tools) in your own way, as
    /// [`Builder::ranker`](crate::Builder::ranker) does for a server. Names are those in the hub.
    pub fn set_ranker<F>(&self, rank: impl Fn(String, Vec<Candidate>) -> F + Send + Sync + 'static)
    where
        F: Future<Output = Result<Vec<String>, Error>> + Send + 'static,
    {
        self.shared.state.lock().ranker = Some(Ranker::new(rank));
    }
}

impl Member {
    fn searches(&self) -> bool {
        let lists = |name: &&str| self.tools.iter().any(|one| one.tool.name == *name);
        STAND_INS.iter().all(lists)
    }
}

impl State {
    /// Names the tools that a server found, so that they can be called.
    fn remember(&mut self, server: &str, tools: Vec<Tool>) -> Vec<HubTool> {
        let tools = self.names.assign(server, tools);
        if let Some(member) = self.members.get_mut(server) {
            let is_unlisted =
                |tool: &&HubTool| member.tools.iter().all(|one| one.name != tool.name);
            for tool in tools.iter().filter(is_unlisted) {
                if member
                    .found
                    .insert(tool.name.clone(), tool.clone())
                    .is_none()
                {
                    self.searchable = None;
                }
            }
        }
        tools
    }

    fn searchable(&mut self) -> Arc<Searchable> {
        let tools = || {
            self.members.values().flat_map(|member| {
                let searches = member.searches();
                let is_own =
                    move |one: &&HubTool| !(searches && STAND_INS.contains(&&*one.tool.name));
                member
                    .tools
                    .iter()
                    .filter(is_own)
                    .chain(member.found.values())
            })
        };
        let document = |offered: &HubTool| {
            let mut listing = json!(offered.tool);
            listing["name"] = offered.name.as_str().into();
            Document::new(&Node::from(listing), vec![offered.server.clone()], "")
        };
        let fresh = self.searchable.take().unwrap_or_else(|| {
            Arc::new(Searchable {
                tools: tools().cloned().collect(),
                corpus: Corpus::new(tools().map(document)),
            })
        });
        Arc::clone(self.searchable.insert(fresh))
    }
}

async fn ask(server: &str, client: &Client, query: &str, limit: usize) -> Vec<Tool> {
    #[derive(Deserialize)]
    struct Found {
        tools: Vec<Tool>,
    }

    let arguments = json!({"query": query, "limit": limit.max(1)});
    let asking = async {
        let result = client.call_tool(SEARCH_TOOLS, arguments).await?;
        Ok::<Found, Error>(serde_json::from_str(&result.text())?)
    };
    let warn = |error: &Error| tracing::warn!(server, "cannot search the tools: {error}");
    let mut tools = asking
        .await
        .inspect_err(warn)
        .map_or(Vec::new(), |found| found.tools);
    tools.retain(|tool| client.connection.settings.tool_filter.allows(&tool.name));
    tools
}
