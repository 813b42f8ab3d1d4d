//! The operations that talk back to the client.

use std::fmt::Debug;
use std::time::Duration;

use mcp_gen_runtime::serde_json::json;
use mcp_gen_runtime::{Context, Elicited, Error, LogLevel, Progress, PromptMessage, Sampling};
use tokio::time::sleep;

use crate::generated::{
    Account, Color, ConfirmDeleteInput, Confirmation, Consent, Failure, Name, Profile,
    PromptProvider, Service, SlowComputeInput, TestElicitationInput, TestSamplingInput, Topic,
};

const PAUSE: Duration = Duration::from_millis(50);

pub(crate) struct Conformance;

impl Service for Conformance {
    async fn slow_compute(&self, _ctx: &Context, input: SlowComputeInput) -> Result<String, Error> {
        sleep(Duration::from_secs(input.seconds.into())).await;
        Ok(format!("Computed {}.", input.label.unwrap_or_default()))
    }

    async fn failing_job(&self, _ctx: &Context) -> Result<(), Error> {
        sleep(PAUSE).await;
        Err(Failure::Intended.into())
    }

    async fn protocol_error_job(&self, _ctx: &Context) -> Result<(), Error> {
        Err("an error that the design does not declare".into())
    }

    async fn confirm_delete(
        &self,
        ctx: &Context,
        input: ConfirmDeleteInput,
    ) -> Result<String, Error> {
        let question = format!("Delete {}?", input.filename);
        let Consent { confirm } = required(ctx.elicit("confirm", &question).await?)?;
        Ok(format!("Confirmed: {confirm}"))
    }

    async fn multi_input(&self, ctx: &Context) -> Result<String, Error> {
        let (name, consent) = (ctx.elicit("name", "Who?"), ctx.elicit("confirm", "Go on?"));
        let (Name { name }, Consent { confirm }) =
            (required(name.await?)?, required(consent.await?)?);
        Ok(format!("{name} confirmed: {confirm}"))
    }

    async fn test_tool_with_task(&self, ctx: &Context) -> Result<String, Error> {
        let greeting = self.test_input_required_result_elicitation(ctx).await?;
        ctx.start_task().await;
        Ok(greeting)
    }

    async fn test_error_handling(&self, _ctx: &Context) -> Result<(), Error> {
        Err(Failure::Intended.into())
    }

    async fn test_tool_with_progress(&self, ctx: &Context) -> Result<String, Error> {
        for done in [0.0, 50.0, 100.0] {
            ctx.progress(Progress::new(done).with_total(100.0)).await;
            sleep(PAUSE).await;
        }
        Ok("Progress reported.".to_owned())
    }

    async fn test_tool_with_logging(&self, ctx: &Context) -> Result<String, Error> {
        for line in [
            "Tool execution started",
            "Tool processing data",
            "Tool execution completed",
        ] {
            ctx.log(LogLevel::Info, line).await;
            sleep(PAUSE).await;
        }
        Ok("Messages logged.".to_owned())
    }

    async fn test_logging_tool(&self, ctx: &Context) -> Result<String, Error> {
        self.test_tool_with_logging(ctx).await
    }

    async fn test_reconnection(&self, ctx: &Context) -> Result<String, Error> {
        ctx.release_connection();
        sleep(PAUSE).await;
        Ok("Answered after reconnecting.".to_owned())
    }

    async fn test_trigger_tool_change(&self, ctx: &Context) -> Result<(), Error> {
        ctx.server().set_tool_enabled("test_reconnection", false)?;
        Ok(ctx.server().set_tool_enabled("test_reconnection", true)?)
    }

    async fn test_trigger_prompt_change(&self, ctx: &Context) -> Result<(), Error> {
        ctx.server()
            .set_prompt_enabled("test_prompt_with_image", false)?;
        Ok(ctx
            .server()
            .set_prompt_enabled("test_prompt_with_image", true)?)
    }

    async fn test_sampling(
        &self,
        ctx: &Context,
        input: TestSamplingInput,
    ) -> Result<String, Error> {
        let reply = ctx.sample("reply", question(&input.prompt, 100)).await?;
        Ok(format!("LLM response: {}", reply.text()))
    }

    async fn test_elicitation(
        &self,
        ctx: &Context,
        input: TestElicitationInput,
    ) -> Result<String, Error> {
        let answer = ctx.elicit::<Account>("account", &input.message).await?;
        Ok(format!("User response: {}", describe(&answer)))
    }

    async fn test_elicitation_sep1034_defaults(&self, ctx: &Context) -> Result<String, Error> {
        let answer = ctx
            .elicit::<Profile>("profile", "Check your profile.")
            .await?;
        Ok(format!("Elicitation completed: {}", describe(&answer)))
    }

    async fn test_elicitation_sep1330_enums(&self, ctx: &Context) -> Result<String, Error> {
        let options = ["option1", "option2", "option3"];
        let titled = ["First", "Second", "Third"].into_iter().zip(1..);
        let titled: Vec<_> = titled
            .map(|(title, n)| json!({"const": format!("value{n}"), "title": title}))
            .collect();
        let schema = json!({"type": "object", "properties": {
            "untitledSingle": {"type": "string", "enum": options},
            "titledSingle": {"type": "string", "oneOf": titled},
            "legacyEnum": {"type": "string", "enum": ["opt1", "opt2", "opt3"], "enumNames": ["One", "Two", "Three"]},
            "untitledMulti": {"type": "array", "items": {"type": "string", "enum": options}},
            "titledMulti": {"type": "array", "items": {"anyOf": titled}},
        }});
        let answer = ctx
            .elicit_with_schema("choices", "Choose.", &schema)
            .await?;
        Ok(format!("Elicitation completed: {}", describe(&answer)))
    }

    async fn test_missing_capability(&self, ctx: &Context) -> Result<String, Error> {
        self.test_input_required_result_sampling(ctx).await
    }

    async fn test_streaming_elicitation(&self, ctx: &Context) -> Result<String, Error> {
        ctx.progress(Progress::new(1.0)).await;
        self.test_input_required_result_elicitation(ctx).await
    }

    async fn test_input_required_result_elicitation(&self, ctx: &Context) -> Result<String, Error> {
        let Name { name } = required(ctx.elicit("user_name", "What is your name?").await?)?;
        Ok(format!("Hello, {name}!"))
    }

    async fn test_input_required_result_sampling(&self, ctx: &Context) -> Result<String, Error> {
        Ok(ctx
            .sample(
                "capital_question",
                question("What is the capital of France?", 100),
            )
            .await?
            .text())
    }

    async fn test_input_required_result_list_roots(&self, ctx: &Context) -> Result<String, Error> {
        let uris: Vec<_> = ctx
            .roots("client_roots")
            .await?
            .into_iter()
            .map(|root| root.uri)
            .collect();
        Ok(format!("Roots: {}", uris.join(", ")))
    }

    async fn test_input_required_result_request_state(
        &self,
        ctx: &Context,
    ) -> Result<String, Error> {
        // The runtime has verified any state before a method runs.
        let Confirmation { ok } = required(ctx.elicit("confirm", "Please confirm").await?)?;
        Ok(format!("state-ok, confirmed: {ok}"))
    }

    async fn test_input_required_result_tampered_state(
        &self,
        ctx: &Context,
    ) -> Result<String, Error> {
        self.test_input_required_result_request_state(ctx).await
    }

    async fn test_input_required_result_multiple_inputs(
        &self,
        ctx: &Context,
    ) -> Result<String, Error> {
        let name = ctx.elicit("user_name", "What is your name?");
        let greeting = ctx.sample("greeting", question("Generate a greeting", 50));
        let roots = ctx.roots("client_roots");
        let Name { name } = required(name.await?)?;
        Ok(format!(
            "{} {name}, you have {} roots.",
            greeting.await?.text(),
            roots.await?.len()
        ))
    }

    async fn test_input_required_result_multi_round(&self, ctx: &Context) -> Result<String, Error> {
        let Name { name } = required(ctx.elicit("step1", "Step 1: What is your name?").await?)?;
        let Color { color } = required(
            ctx.elicit("step2", "Step 2: What is your favorite color?")
                .await?,
        )?;
        Ok(format!("{name} likes {color}."))
    }

    async fn test_input_required_result_capabilities(
        &self,
        ctx: &Context,
    ) -> Result<String, Error> {
        if ctx.client().can_elicit() {
            self.test_input_required_result_elicitation(ctx).await
        } else {
            self.test_input_required_result_sampling(ctx).await
        }
    }
}

impl PromptProvider for Conformance {
    async fn test_input_required_result_prompt(
        &self,
        ctx: &Context,
    ) -> Result<Vec<PromptMessage>, Error> {
        let Topic { context } = required(
            ctx.elicit("user_context", "What context should the prompt use?")
                .await?,
        )?;
        Ok(vec![PromptMessage::user(format!(
            "Answer with this in mind: {context}"
        ))])
    }
}

fn question(text: &str, max_tokens: u32) -> Sampling {
    Sampling::new([PromptMessage::user(text)], max_tokens)
}

fn required<T>(answer: Elicited<T>) -> Result<T, Error> {
    answer
        .accepted()
        .ok_or_else(|| Error::failed("The question was not answered."))
}

fn describe(answer: &Elicited<impl Debug>) -> String {
    match answer {
        Elicited::Accepted(content) => format!("action=accept, content={content:?}"),
        Elicited::Declined => "action=decline".to_owned(),
        Elicited::Cancelled => "action=cancel".to_owned(),
    }
}
