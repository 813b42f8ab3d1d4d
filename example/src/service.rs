//! The operations that need more than a call to the store.

use mcp_gen_runtime::{
    Completion, Content, Context, Error, PromptMessage, Resource, ResourceContents, ResourcePage,
};

use crate::generated::{
    Contact, CreateTicketInput, DraftReplyArguments, Failure, Notify, Priority, PromptProvider,
    Service, Setup, TicketEscalatedPayload, TicketParams,
};
use crate::store::{self, NewTicket, Ticket};

const PAGE_SIZE: usize = 50;

/// The methods of the operations that have no `call`.
pub struct Helpdesk;

impl Service for Helpdesk {
    async fn create_ticket(
        &self,
        ctx: &Context,
        input: CreateTicketInput,
    ) -> Result<Ticket, Error> {
        let CreateTicketInput {
            title,
            priority,
            labels,
            contact,
            due,
            budget,
        } = input;
        let contact = contact.map(|contact| match contact {
            Contact::Email { address } => format!("mailto:{address}"),
            Contact::Phone { number } => format!("tel:{number}"),
        });
        let new = NewTicket {
            title,
            priority: priority.into(),
            labels,
            contact,
            due,
            budget,
        };
        let ticket = Setup::of(ctx)?.store.create(new).await?;

        let notifier = ctx.notifier();
        notifier.resources_changed();
        if priority == Priority::Urgent {
            notifier.ticket_escalated(&TicketEscalatedPayload { id: ticket.id })?;
        }
        Ok(ticket)
    }

    async fn list_ticket(
        &self,
        ctx: &Context,
        cursor: Option<String>,
    ) -> Result<ResourcePage, Error> {
        let last_listed = cursor.as_deref().map_or(Ok(0), str::parse)?;
        let store = &Setup::of(ctx)?.store;
        // One more than a page tells whether another follows.
        let mut tickets = store.after(last_listed, PAGE_SIZE + 1).await?;
        let has_more = tickets.len() > PAGE_SIZE;
        tickets.truncate(PAGE_SIZE);
        let next = tickets
            .last()
            .filter(|_| has_more)
            .map(|last| last.id.to_string());
        let resources = tickets.into_iter().map(|Ticket { id, title, .. }| {
            Resource::new(TicketParams { id }.uri(), format!("ticket-{id}")).with_title(title)
        });
        Ok(ResourcePage::new(resources).with_next_cursor(next))
    }
}

impl PromptProvider for Helpdesk {
    async fn draft_reply(
        &self,
        ctx: &Context,
        arguments: DraftReplyArguments,
    ) -> Result<Vec<PromptMessage>, Error> {
        let id = arguments.id;
        let ticket = Setup::of(ctx)?
            .store
            .find(id)
            .await?
            .ok_or(Failure::NoSuchTicket { id })?;
        let attachment =
            ResourceContents::text(TicketParams { id }.uri(), serde_json::to_string(&ticket)?);
        Ok(vec![
            PromptMessage::user(Content::embedded(
                attachment.with_mime_type("application/json"),
            )),
            PromptMessage::user("Draft a short, friendly reply to this ticket."),
        ])
    }

    async fn complete_draft_reply_id(
        &self,
        ctx: &Context,
        completion: Completion,
    ) -> Result<Vec<String>, Error> {
        Ok(Setup::of(ctx)?
            .store
            .ids_starting_with(&completion.value, PAGE_SIZE)
            .await?)
    }
}

impl From<Priority> for store::Priority {
    fn from(priority: Priority) -> Self {
        match priority {
            Priority::Low => Self::Low,
            Priority::Normal => Self::Normal,
            Priority::Urgent => Self::Urgent,
        }
    }
}
