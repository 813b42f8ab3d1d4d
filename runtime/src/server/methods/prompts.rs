//! `prompts/get`.

use super::wrong_output;
use crate::PromptMessage;
use crate::blueprint::Output;
use crate::json::Object;
use crate::server::Fault;
use crate::server::call::Invocation;
use crate::server::fault::Subject;
use crate::server::registry::Prompt;
use crate::server::request::{Request, take_arguments};
use crate::value::{Arguments, Member, Node, Shape, check_input, is_textual, without_markers};

pub(super) async fn get(request: &Request<'_>, mut params: Node<'_>) -> Result<Object, Fault> {
    let name = request.required_text(&mut params, "name")?;
    let prompt = find(request, &name)?;
    let (operation, subject) = (&prompt.operation, Subject::Prompt(&name));
    let context = request.asking_context(&mut params)?;
    let mut invocation = Invocation::admit(request, subject, operation, context).await?;

    let mut arguments = take_arguments(&mut params);
    let mode = request.server.settings().arguments;
    if mode >= Arguments::Coerce {
        drop_blanks(operation.input, &mut arguments);
    }
    // MCP sends every argument as a string, so they are converted in every mode.
    check_input(operation.input, &mut arguments, mode.max(Arguments::Coerce))
        .map_err(|violations| request.violated(subject, &violations))?;

    let output = invocation
        .run(prompt.handler.as_ref(), operation.input, arguments.clone())
        .await?;
    let messages = match output {
        Output::Messages(messages) => messages,
        Output::Empty => {
            let arguments = without_markers(arguments);
            let rendered = prompt
                .messages
                .iter()
                .map(|message| message.render(&arguments));
            rendered
                .collect::<Result<_, _>>()
                .map_err(Fault::Internal)?
        }
        _ => return Err(wrong_output()),
    };
    let messages: Vec<PromptMessage> = messages
        .into_iter()
        .map(|message| message.for_revision(request.revision))
        .collect();
    let mut result = request.result();
    result
        .optional("description", prompt.listing.node.text("description"))
        .member("messages", &messages);
    Ok(result)
}

/// A prompt that the caller may see and use.
pub(super) fn find<'r>(request: &Request<'r>, name: &str) -> Result<&'r Prompt, Fault> {
    let (prompts, view) = (&request.server.registry().prompts, request.view());
    let prompt = prompts
        .get(name)
        .filter(|prompt| view.shows_prompt(prompt))
        .ok_or_else(|| {
            let visible = prompts
                .iter()
                .filter(|(_, prompt)| view.shows_prompt(prompt));
            request.unknown_name("prompt", name, visible.map(|(name, _)| name.as_str()))
        })?;
    view.require_scopes(&prompt.operation)?;
    Ok(prompt)
}

/// Hosts show a prompt's arguments as a form, and send `""` for a field that was left blank.
fn drop_blanks(shape: &Shape, arguments: &mut Node<'_>) {
    let is_blank = |member: &Member<'_>| {
        member.value.as_str() == Some("")
            && shape
                .field(&member.key)
                .is_some_and(|field| !field.required && !is_textual(&field.shape))
    };
    if let Node::Object(members) = arguments {
        members.retain(|member| !is_blank(member));
    }
}
