//! The methods, which use the context, the notifier and the errors.

use futures_util::stream;
use mcp_gen_runtime::serde_json::{Value, json};
use mcp_gen_runtime::{
    Changes, Completion, Content, Context, Elicited, Error, Progress, PromptMessage, Resource,
    ResourceContents, ResourcePage, Sampling, StreamSender,
};

use crate::generated::{
    Approval, CountInput, DeliveredPayload, FailInput, FailInputHow, Failure, Notifier, Notify,
    OrderInput, OrderOutput, OrderedPayload, Part, PartParams, PromptProvider, QuoteArguments,
    Service,
};
use crate::stock::Stock;

pub struct Workshop;

impl Service for Workshop {
    async fn order(&self, ctx: &Context, input: OrderInput) -> Result<OrderOutput, Error> {
        let OrderInput { id, wanted } = input;
        if wanted > 10 {
            return Err(Failure::TooMany { wanted }.into());
        }
        let ordered = match ctx.elicit::<Approval>("approval", "Order it?").await? {
            Elicited::Accepted(Approval { approved, count }) if approved => {
                wanted * u32::from(count)
            }
            _ => return Ok(OrderOutput { ordered: 0 }),
        };
        ctx.notify_ordered(&OrderedPayload { id }).await?;
        Ok(OrderOutput { ordered })
    }

    async fn count(
        &self,
        _: &Context,
        input: CountInput,
        items: StreamSender<u32>,
    ) -> Result<(), Error> {
        items.send(1).await?;
        items.send_all(stream::iter(2..=input.to.min(2))).await?;
        let rest = (3..=input.to).map(Ok::<_, std::io::Error>);
        items.try_send_all(stream::iter(rest)).await
    }

    async fn blocks(&self, _: &Context) -> Result<Vec<Content>, Error> {
        Ok(vec![
            Content::text("text"),
            Content::image([1], "image/png"),
            Content::audio([2], "audio/wav"),
            Content::link(Resource::new("shop://motto", "motto")),
            Content::embedded(ResourceContents::text("shop://a", "a").with_mime_type("text/plain")),
            Content::embedded(ResourceContents::blob("shop://b", [3])),
        ])
    }

    async fn consult(&self, ctx: &Context) -> Result<String, Error> {
        let request = Sampling::new([PromptMessage::user("It squeaks.")], 10)
            .with_system_prompt("Be brief.")
            .with_temperature(0.5)
            .with_stop_sequence("\n")
            .with_model_hint("small");
        let (advice, roots) = (ctx.sample("advice", request), ctx.roots("roots"));
        let (advice, roots) = (advice.await?, roots.await?);
        let root = roots.first().ok_or("no root")?;
        Ok(format!("{}: {} {}", advice.model, advice.text(), root.uri))
    }

    async fn whoami(&self, ctx: &Context) -> Result<Value, Error> {
        let (caller, client) = (ctx.caller(), ctx.client());
        let bench = ctx.headers().and_then(|all| all.get("x-bench"));
        Ok(json!({
            "subject": caller.subject(),
            "mayOrder": caller.has_scope("orders:write"),
            "badge": caller.data::<u32>(),
            "client": [client.name(), client.version()],
            "can": [client.can_elicit(), client.can_sample(), client.can_list_roots()],
            "revision": ctx.revision().as_str(),
            "bench": bench.map(|value| value.to_str()).transpose()?,
            "extension": ctx.extension::<u8>(),
            "meta": ctx.meta("example.com/trace"),
            "cancelled": ctx.is_cancelled(),
        }))
    }

    async fn fail(&self, _: &Context, FailInput { how }: FailInput) -> Result<(), Error> {
        Err(match how {
            FailInputHow::Failed => Error::failed(how),
            FailInputHow::Invalid => Error::invalid(how),
            FailInputHow::NotFound => Error::not_found(how),
            FailInputHow::Internal => std::io::Error::other("the lathe broke").into(),
        })
    }

    async fn hang(&self, ctx: &Context) -> Result<(), Error> {
        let half = Progress::new(1.0).with_total(2.0).with_message("Waiting");
        ctx.progress(half).await;
        ctx.cancelled().await;
        Ok(())
    }

    async fn read_part(&self, _: &Context, params: PartParams) -> Result<Part, Error> {
        Ok(Stock.find(params.id).await?)
    }

    async fn list_part(&self, _: &Context, _cursor: Option<String>) -> Result<ResourcePage, Error> {
        let bolt = Resource::new(PartParams { id: 1 }.uri(), "bolt")
            .with_title("Bolt")
            .with_description("A bolt.")
            .with_mime_type("application/json")
            .with_size(4);
        Ok(ResourcePage::new([bolt]))
    }

    async fn complete_part_id(
        &self,
        _: &Context,
        completion: Completion,
    ) -> Result<Vec<String>, Error> {
        Ok(vec![format!(
            "{}{}",
            completion.value,
            completion.arguments.len()
        )])
    }

    async fn watch_part(&self, _: &Context, _: PartParams, changes: Changes) -> Result<(), Error> {
        changes.report();
        Ok(())
    }

    async fn on_delivered(&self, ctx: &Context, payload: DeliveredPayload) -> Result<(), Error> {
        Notifier::from(ctx.server()).part_updated(&PartParams { id: payload.id });
        Ok(())
    }
}

impl PromptProvider for Workshop {
    async fn quote(
        &self,
        _: &Context,
        arguments: QuoteArguments,
    ) -> Result<Option<Vec<PromptMessage>>, Error> {
        Ok((arguments.id == 1).then(|| vec![PromptMessage::assistant("A penny.")]))
    }

    async fn complete_quote_id(
        &self,
        _: &Context,
        completion: Completion,
    ) -> Result<Vec<String>, Error> {
        Ok(vec![completion.value + "2"])
    }
}
