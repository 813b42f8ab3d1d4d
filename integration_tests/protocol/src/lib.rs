//! A server that tells a test what its methods do, so that no test has to wait for a fixed time.

/// What `design.yaml` generates.
pub mod generated {
    include!(concat!(env!("OUT_DIR"), "/generated/mod.rs"));
}

use std::sync::Arc;

use mcp_gen_runtime::{
    Builder, Changes, Completion, Context, Elicited, Error, LogLevel, Progress, PromptMessage,
    Resource, ResourcePage, Sampling, StreamSender,
};
use tokio::sync::{Semaphore, SemaphorePermit, mpsc};

use crate::generated::*;

const ITEMS: u64 = 5;
const ITEMS_ON_A_PAGE: u64 = 2;

/// A test's side of the probe.
#[derive(Debug)]
pub struct Control {
    /// What methods did, such as `wait a began`.
    pub events: mpsc::UnboundedReceiver<String>,
    /// Each permit lets one waiting method go on.
    pub release: Arc<Semaphore>,
    /// Connected to the server.
    pub notifier: Notifier,
}

/// The probe's builder, and its controls.
pub fn probe() -> (Builder, Control) {
    let (sender, events) = mpsc::unbounded_channel();
    let control = Control {
        events,
        release: Arc::new(Semaphore::new(0)),
        notifier: Notifier::default(),
    };
    let builder = server(Probe {
        events: sender,
        release: Arc::clone(&control.release),
    });
    (builder.notifier(&control.notifier), control)
}

struct Probe {
    events: mpsc::UnboundedSender<String>,
    release: Arc<Semaphore>,
}

/// Reports how a method ended, even if it was dropped.
struct Running<'a> {
    probe: &'a Probe,
    ctx: &'a Context,
    name: String,
}

impl Drop for Running<'_> {
    fn drop(&mut self) {
        let how = if self.ctx.is_cancelled() {
            "was cancelled"
        } else {
            "ended"
        };
        self.probe.tell(format!("{} {how}", self.name));
    }
}

impl Probe {
    fn tell(&self, event: String) {
        let _ = self.events.send(event);
    }

    fn begin<'a>(&'a self, ctx: &'a Context, name: String) -> Running<'a> {
        self.tell(format!("{name} began"));
        Running {
            probe: self,
            ctx,
            name,
        }
    }

    async fn released(&self) -> Result<(), Error> {
        self.release.acquire().await?.forget();
        Ok(())
    }
}

impl Service for Probe {
    async fn fail(&self, _ctx: &Context, input: FailInput) -> Result<u32, Error> {
        match input.how {
            FailInputHow::Declared => Err(Failure::OutOfStock { left: 2 }.into()),
            FailInputHow::Invalid => Err(Failure::BadDates.into()),
            FailInputHow::NotFound => Err(Failure::NoSuchItem { id: 9 }.into()),
            FailInputHow::Internal => Err(std::io::Error::other("the secret disk is full").into()),
            FailInputHow::Panic => panic!("the secret invariant broke"),
            FailInputHow::BadResult => Ok(u32::MAX),
        }
    }

    async fn wait(&self, ctx: &Context, input: WaitInput) -> Result<String, Error> {
        let _running = self.begin(ctx, format!("wait {}", input.name));
        self.released().await?;
        Ok(input.name)
    }

    async fn count(
        &self,
        ctx: &Context,
        input: CountInput,
        stream: StreamSender<u32>,
    ) -> Result<(), Error> {
        let _running = self.begin(ctx, "count".to_owned());
        for number in 1..=input.to {
            // Ignored on purpose: an item that breaks its schema must fail the call all the same.
            let _ = stream
                .send(if input.to == 13 { u32::MAX } else { number })
                .await;
            if input.pause && number == 1 {
                self.released().await?;
            }
        }
        Ok(())
    }

    async fn spell(&self, ctx: &Context, stream: StreamSender<String>) -> Result<String, Error> {
        stream.send("one".to_owned()).await?;
        ctx.progress(Progress::new(1.0).with_total(9.0).with_message("again"))
            .await;
        ctx.progress(Progress::new(7.5)).await;
        stream.send("two\nlines".to_owned()).await?;
        Ok("one two".to_owned())
    }

    async fn endless(&self, ctx: &Context, stream: StreamSender<u64>) -> Result<(), Error> {
        let _running = self.begin(ctx, "endless".to_owned());
        for number in 0.. {
            stream.send(number).await?;
        }
        Ok(())
    }

    async fn hog(&self, ctx: &Context) -> Result<(), Error> {
        ctx.progress(Progress::new(1.0)).await;
        while self
            .release
            .try_acquire()
            .map(SemaphorePermit::forget)
            .is_err()
            && !ctx.is_cancelled()
        {
            std::thread::sleep(std::time::Duration::from_millis(1));
        }
        Ok(())
    }

    async fn chatter(&self, ctx: &Context) -> Result<(), Error> {
        for level in [LogLevel::Debug, LogLevel::Info, LogLevel::Error] {
            ctx.log(level, "hello").await;
        }
        ctx.notify_alarm(&AlarmPayload { level: 1 }).await
    }

    async fn book(&self, ctx: &Context, _input: BookInput) -> Result<String, Error> {
        let Guest { name, seats } = match ctx.elicit("guest", "Who is coming?").await? {
            Elicited::Accepted(guest) => guest,
            refusal => return Ok(format!("{refusal:?}")),
        };
        Ok(format!(
            "{name}, {seats} seat: {}",
            self.greeting(ctx).await?
        ))
    }

    async fn greeting(&self, ctx: &Context) -> Result<String, Error> {
        let greeting = ctx.sample(
            "greeting",
            Sampling::new([PromptMessage::user("Greet")], 10),
        );
        let roots = ctx.roots("roots");
        Ok(format!(
            "{}, with {} root",
            greeting.await?.text(),
            roots.await?.len()
        ))
    }

    async fn whoami(&self, ctx: &Context) -> Result<WhoamiOutput, Error> {
        let header = ctx
            .headers()
            .and_then(|headers| headers.get("x-probe")?.to_str().ok());
        Ok(WhoamiOutput {
            client: ctx.client().name().map(String::from),
            caller: ctx.caller().subject().map(String::from),
            header: header.map(String::from),
            meta: ctx.meta("example.com/locale"),
        })
    }

    async fn read_item(
        &self,
        _ctx: &Context,
        ItemParams { id }: ItemParams,
    ) -> Result<ItemOutput, Error> {
        match id {
            0 => Err(Failure::OutOfStock { left: 0 }.into()),
            1..=ITEMS => Ok(ItemOutput { id }),
            _ => Err(Failure::NoSuchItem { id }.into()),
        }
    }

    async fn list_item(
        &self,
        _ctx: &Context,
        cursor: Option<String>,
    ) -> Result<ResourcePage, Error> {
        let first = cursor.as_deref().map_or(Ok(1), str::parse)?;
        let next = first + ITEMS_ON_A_PAGE;
        let item =
            |id| Resource::new(ItemParams { id }.uri(), format!("item-{id}")).with_title("Item");
        let page = ResourcePage::new((first..next.min(ITEMS + 1)).map(item));
        Ok(page.with_next_cursor((next <= ITEMS).then(|| next.to_string())))
    }

    async fn complete_item_id(
        &self,
        _ctx: &Context,
        completion: Completion,
    ) -> Result<Vec<String>, Error> {
        Ok((1..=150)
            .map(|id: u32| id.to_string())
            .filter(|id| id.starts_with(&completion.value))
            .collect())
    }

    async fn watch_item(
        &self,
        ctx: &Context,
        params: ItemParams,
        changes: Changes,
    ) -> Result<(), Error> {
        let _running = self.begin(ctx, format!("watch {}", params.id));
        loop {
            self.released().await?;
            changes.report();
        }
    }

    async fn on_mood(&self, _ctx: &Context, payload: MoodPayload) -> Result<(), Error> {
        self.tell(format!("mood {}", payload.word));
        Ok(())
    }
}

impl PromptProvider for Probe {
    async fn advise(
        &self,
        _ctx: &Context,
        arguments: AdviseArguments,
    ) -> Result<Option<Vec<PromptMessage>>, Error> {
        match &*arguments.topic {
            "stock" => Err(Failure::OutOfStock { left: 1 }.into()),
            "rust" => Ok(Some(vec![PromptMessage::assistant("Borrow.")])),
            _ => Ok(None),
        }
    }
}
