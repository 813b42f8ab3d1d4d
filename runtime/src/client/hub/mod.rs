//! The tools of several servers, under one set of names.

mod config;
mod entry;
mod names;
mod search;
mod variables;

use std::collections::BTreeMap;
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use serde::Serialize;
use tokio::sync::watch;
use tokio::task::JoinSet;
use tokio_util::task::AbortOnDropHandle;

pub use self::config::HubConfig;
pub use self::names::HubTool;
use self::names::Names;
use self::search::Searchable;
use super::{
    Call, Client, ClientBuilder, ClientError, Interest, Subscription, Tool, ToolResult, Transport,
};
use crate::base::opaque_debug;
use crate::search::Ranker;

/// The pause before listening again to a server that ended a subscription. It doubles while the
/// server keeps doing that at once.
const SHORTEST_PAUSE: Duration = Duration::from_millis(250);
const LONGEST_PAUSE: Duration = Duration::from_secs(30);

/// Connections to several servers, whose tools it offers as `mcp_<server>_<tool>`.
///
/// It follows changes to their lists, and drops the tools of a server that disconnects.
/// Clones share the connections.
///
/// ```
/// # mod generated { include!(concat!(env!("CARGO_MANIFEST_DIR"), "/doctests/greeter.rs")); }
/// # use generated::Greeter;
/// use mcp_gen_runtime::client::{Hub, Transport};
/// use serde_json::json;
///
/// # #[tokio::main(flavor = "current_thread")]
/// # async fn main() -> Result<(), Box<dyn std::error::Error>> {
/// # let server = generated::server(Greeter).build()?;
/// let hub = Hub::new();
/// hub.connect("desk", Transport::in_process(&server)).await?;
///
/// let result = hub.call_tool("mcp_desk_greet", json!({"name": "Ada"})).await?;
/// assert_eq!(result.text(), "Hello, Ada!");
/// hub.close().await;
/// # Ok(())
/// # }
/// ```
#[derive(Clone, Default)]
pub struct Hub {
    shared: Arc<Shared>,
}

#[derive(Default)]
struct Shared {
    settings: ClientBuilder,
    state: Mutex<State>,
    changes: watch::Sender<()>,
}

#[derive(Default)]
struct State {
    members: BTreeMap<String, Member>,
    names: Names,
    /// Made by a search, and dropped when the tools change.
    searchable: Option<Arc<Searchable>>,
    ranker: Option<Ranker>,
}

struct Member {
    client: Client,
    tools: Vec<HubTool>,
    /// Those that it does not list, but that a search has found, by their names in the hub.
    found: BTreeMap<String, HubTool>,
    _following: AbortOnDropHandle<()>,
}

impl State {
    fn members_mut(&mut self) -> &mut BTreeMap<String, Member> {
        self.searchable = None;
        &mut self.members
    }
}

impl Hub {
    /// A hub with no servers, whose clients will have default settings.
    pub fn new() -> Self {
        Self::default()
    }

    /// A hub with no servers, whose clients will have these settings.
    pub fn with_settings(settings: ClientBuilder) -> Self {
        let (state, changes) = Default::default();
        let shared = Arc::new(Shared {
            settings,
            state,
            changes,
        });
        Self { shared }
    }

    /// Connects to every server of `config` at once, and returns those that failed, by name.
    /// Each server's tools are offered as soon as it is ready.
    pub async fn connect_all(&self, config: &HubConfig) -> BTreeMap<String, ClientError> {
        for warning in config.warnings() {
            tracing::warn!("{warning}");
        }
        let mut connecting = JoinSet::new();
        for name in config.names() {
            self.shared.state.lock().names.reserve(name);
        }
        for name in config.names() {
            let (hub, name, transport) = (self.clone(), name.to_owned(), config.transport(name));
            connecting.spawn(async move {
                let connected = async { hub.connect(&name, transport?).await }.await;
                connected.err().map(|error| (name, error))
            });
        }
        connecting.join_all().await.into_iter().flatten().collect()
    }

    /// Connects to a server. Once that has worked, any earlier connection of this name is closed.
    ///
    /// # Errors
    ///
    /// As [`ClientBuilder::connect`], or if the server's tools cannot be listed.
    pub async fn connect(&self, name: &str, transport: Transport) -> Result<(), ClientError> {
        let client = self.shared.settings.connect(transport).await?;
        let listed = listen_and_list(&client).await;
        if listed.is_err() {
            client.close().await;
        }
        let (changes, tools) = listed?;
        let hub = Arc::downgrade(&self.shared);
        let following = follow(hub, name.to_owned(), client.clone(), changes);
        let replaced = {
            let mut state = self.shared.state.lock();
            let member = Member {
                client,
                tools: state.names.assign(name, tools),
                found: BTreeMap::new(),
                _following: AbortOnDropHandle::new(tokio::spawn(following)),
            };
            state.members_mut().insert(name.to_owned(), member)
        };
        self.close_removed(replaced).await;
        Ok(())
    }

    /// Closes the connection to a server, and tells whether there was one.
    pub async fn disconnect(&self, name: &str) -> bool {
        let member = self.shared.state.lock().members_mut().remove(name);
        let existed = member.is_some();
        self.close_removed(member).await;
        existed
    }

    /// Closes every connection.
    pub async fn close(&self) {
        let members = std::mem::take(self.shared.state.lock().members_mut());
        self.shared.changes.send_replace(());
        let closing = members
            .into_values()
            .map(|Member { client, .. }| async move { client.close().await });
        closing.collect::<JoinSet<()>>().join_all().await;
    }

    /// The names of the servers that are connected.
    pub fn servers(&self) -> Vec<String> {
        self.shared.state.lock().members.keys().cloned().collect()
    }

    /// The connection to one server, for its resources and prompts.
    pub fn client(&self, server: &str) -> Option<Client> {
        Some(self.shared.state.lock().members.get(server)?.client.clone())
    }

    /// Every tool on offer now, by server and then in the server's order.
    pub fn tools(&self) -> Vec<HubTool> {
        let state = self.shared.state.lock();
        let tools = state.members.values().flat_map(|member| &member.tools);
        tools.cloned().collect()
    }

    /// Calls a tool by its name in the hub.
    pub fn call_tool(&self, name: &str, arguments: impl Serialize) -> Call<ToolResult> {
        let state = self.shared.state.lock();
        let found = state.members.values().find_map(|member| {
            let listed = member.tools.iter().find(|tool| tool.name == name);
            let offered = listed.or(member.found.get(name))?;
            Some((member.client.clone(), offered.tool.name.clone()))
        });
        drop(state);
        let Some((client, tool)) = found else {
            let reason = format!("no connected server offers a tool as {name:?}");
            return Call::new(Err(ClientError::Invalid(reason)), ToolResult::decode);
        };
        client.call_tool(&tool, arguments)
    }

    /// Completes when [`tools`](Self::tools) may have changed since this was called.
    pub fn changed(&self) -> impl Future<Output = ()> + Send + use<> {
        let mut changes = self.shared.changes.subscribe();
        async move {
            changes.changed().await.ok();
        }
    }

    async fn close_removed(&self, member: Option<Member>) {
        self.shared.changes.send_replace(());
        if let Some(client) = member.map(|member| member.client) {
            client.close().await;
        }
    }
}

opaque_debug!(Hub, servers = [servers()]);

/// Listens first, so that no change falls between the two.
async fn listen_and_list(
    client: &Client,
) -> Result<(Option<Subscription>, Vec<Tool>), ClientError> {
    if !client.server().offers("tools") {
        return Ok((None, Vec::new()));
    }
    let changes = client.listen(Interest::new().tool_list()).await.ok();
    Ok((changes, client.list_tools().await?))
}

/// Keeps one server's tools fresh, until it is lost.
async fn follow(
    hub: Weak<Shared>,
    name: String,
    client: Client,
    mut changes: Option<Subscription>,
) {
    let mut pause = SHORTEST_PAUSE;
    let lost = loop {
        let since = Instant::now();
        let Some(subscription) = &mut changes else {
            break client.closed().await;
        };
        let listed = match subscription.next().await {
            Some(_) => client.list_tools().await,
            None => {
                if since.elapsed() > LONGEST_PAUSE {
                    pause = SHORTEST_PAUSE;
                }
                let _ = tokio::time::timeout(pause, client.closed()).await;
                pause = LONGEST_PAUSE.min(pause * 2);
                listen_and_list(&client).await.map(|(renewed, tools)| {
                    changes = renewed;
                    tools
                })
            }
        };
        match listed {
            Ok(tools) => update(&hub, &name, &client, Some(tools)),
            Err(error @ ClientError::Disconnected { .. }) => break error,
            Err(error) => tracing::warn!(server = ?name, "cannot refresh the tools: {error}"),
        }
    };
    tracing::warn!(server = ?name, "dropped a server: {lost}");
    update(&hub, &name, &client, None);
}

/// Replaces a server's tools, or with `None` removes it, unless `client` has itself been replaced.
fn update(hub: &Weak<Shared>, name: &str, client: &Client, tools: Option<Vec<Tool>>) {
    let Some(hub) = hub.upgrade() else { return };
    let State {
        members,
        names,
        searchable,
        ..
    } = &mut *hub.state.lock();
    *searchable = None;
    let current = members
        .get_mut(name)
        .filter(|member| Arc::ptr_eq(&member.client.connection, &client.connection));
    match (current, tools) {
        (Some(member), Some(tools)) => {
            member.tools = names.assign(name, tools);
            member
                .tools
                .iter()
                .for_each(|listed| drop(member.found.remove(&listed.name)));
        }
        (Some(_), None) => drop(members.remove(name)),
        (None, _) => return,
    }
    hub.changes.send_replace(());
}
