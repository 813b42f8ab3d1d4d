//! The generated traits, implemented with plain `async fn`s.

use std::sync::Arc;

use mcp_gen_generated_tests::helpdesk::{
    self, Failure, Notify, PromptProvider, Service, Services, types,
};
use mcp_gen_generated_tests::store::{Ticket, TicketStore};
use mcp_gen_runtime::{
    Completion, Context, Error, PromptMessage, Resource, ResourcePage, StreamSender,
};
use serde_json::json;

use crate::peer::Peer;

struct Desk(Arc<TicketStore>);

impl Service for Desk {
    async fn create_ticket(
        &self,
        _: &Context,
        input: types::CreateTicketInput,
    ) -> Result<Ticket, Error> {
        let mut tickets = self.0.0.lock().await;
        let title = format!("{} ({})", input.title, input.priority);
        let ticket = Ticket {
            id: tickets.len() as u64 + 1,
            title,
            resolution: None,
        };
        tickets.push(ticket.clone());
        Ok(ticket)
    }

    async fn export_tickets(&self, _: &Context, stream: StreamSender<Ticket>) -> Result<(), Error> {
        stream
            .send_all(futures_util::stream::iter(self.0.search("", 10).await?))
            .await
    }

    async fn list_ticket(&self, _: &Context, _: Option<String>) -> Result<ResourcePage, Error> {
        let tickets = self.0.search("", 10).await?.into_iter();
        Ok(ResourcePage::new(tickets.map(
            |Ticket { id, title, .. }| Resource::new(types::TicketParams { id }.uri(), title),
        )))
    }

    async fn read_history(
        &self,
        _: &Context,
        params: types::HistoryParams,
    ) -> Result<Vec<Ticket>, Error> {
        Ok(self.0.search("", params.limit as usize).await?)
    }

    async fn on_agent_status(
        &self,
        ctx: &Context,
        payload: types::AgentStatusPayload,
    ) -> Result<(), Error> {
        ctx.notifier()
            .ticket_escalated(&types::TicketEscalatedPayload {
                id: payload.available.into(),
            })
    }
}

impl PromptProvider for Desk {
    async fn draft_reply(
        &self,
        _: &Context,
        arguments: types::DraftReplyArguments,
    ) -> Result<Vec<PromptMessage>, Error> {
        let id = arguments.id;
        Ok(vec![PromptMessage::user(
            self.0
                .find(id)
                .await?
                .ok_or(Failure::NoSuchTicket { id })?
                .title,
        )])
    }

    async fn complete_draft_reply_id(
        &self,
        _: &Context,
        completion: Completion,
    ) -> Result<Vec<String>, Error> {
        Ok(vec![completion.value + "0"])
    }
}

#[tokio::test]
async fn methods_and_calls_share_a_service() {
    let store = Arc::new(TicketStore(Default::default()));
    let peer = Peer::new(helpdesk::server(
        Services {
            store: store.clone(),
        },
        Desk(store),
    ))
    .await;
    let ticket = json!({"id": 1, "title": "Printer (normal)"});
    assert_eq!(
        peer.output("create_ticket", json!({"title": "Printer"}))
            .await,
        ticket
    );
    assert_eq!(
        peer.output("search_tickets", json!({"query": "Print"}))
            .await,
        json!({"result": [ticket]})
    );
    assert_eq!(
        peer.output("export_tickets", json!({})).await,
        json!({"items": [ticket]})
    );
    assert_eq!(
        peer.failure("get_ticket", json!({"id": 2})).await,
        "There is no ticket 2."
    );

    let history = peer
        .client
        .read_resource("helpdesk://history")
        .output::<serde_json::Value>();
    assert_eq!(history.await.unwrap(), json!([ticket]));
    assert_eq!(
        peer.request("resources/list", json!({})).await.unwrap()["resources"][2]["uri"],
        "ticket://tickets/1"
    );
    let reply = peer
        .client
        .get_prompt("draft_reply", json!({"id": "1"}))
        .messages();
    assert_eq!(
        reply.await.unwrap(),
        [PromptMessage::user("Printer (normal)")]
    );
    let params = json!({"ref": {"type": "ref/prompt", "name": "draft_reply"}, "argument": {"name": "id", "value": "1"}});
    assert_eq!(
        peer.request("completion/complete", params).await.unwrap()["completion"]["values"],
        json!(["10"])
    );

    let close = json!({"id": 1, "body": {"resolution": "Paper."}});
    assert_eq!(
        peer.output("close_ticket", close.clone()).await["resolution"],
        "Paper."
    );
    assert_eq!(
        peer.failure("close_ticket", close).await,
        "That ticket is closed; open a new one."
    );
}
