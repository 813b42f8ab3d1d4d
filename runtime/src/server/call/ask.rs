//! Asking the client for input, in the same way for every revision.

use std::fmt::Display;

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};

use super::Context;
use super::questions::Question;
use crate::base::Error;
use crate::protocol::{FittedForm, Sampled, Sampling, TypedLists};
use crate::server::fault::Fault;
use crate::value::{Node, Repairs, Shape, check_input, decode};

/// A design's struct with `form: true`, which [`Context::elicit`] can ask a person to fill in.
///
/// Only generated code implements it.
pub trait Form: DeserializeOwned {
    #[doc(hidden)]
    const NAME: &'static str;

    #[doc(hidden)]
    fn shape() -> &'static Shape;
}

/// What a person did with a form. MCP has these three answers, so a `match` needs no other arm.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Elicited<T> {
    /// Filled it in.
    Accepted(T),
    /// Refused it.
    Declined,
    /// Dismissed it without choosing.
    Cancelled,
}

impl<T> Elicited<T> {
    /// The answer, if one was given.
    pub fn accepted(self) -> Option<T> {
        match self {
            Self::Accepted(answer) => Some(answer),
            Self::Declined | Self::Cancelled => None,
        }
    }
}

/// A folder or file that the client lets the server work in.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[non_exhaustive]
pub struct Root {
    /// Where it is.
    pub uri: String,
    /// Its name for people.
    #[serde(default)]
    pub name: Option<String>,
}

/// # Asking for input
///
/// Each question has a name, unique within the method. Pass errors on with `?`.
///
/// A 2026-07-28 client is asked by ending the method with that error; the method then **runs again
/// from its start**, and finds the answer. So ask before changing anything. Questions that are all
/// created before the first is awaited go out in one round.
///
/// ```
/// use mcp_gen_runtime::{Context, Error, PromptMessage, Sampling};
///
/// async fn summarise(ctx: &Context, report: &str) -> Result<String, Error> {
///     let request = Sampling::new([PromptMessage::user(report)], 200)
///         .with_system_prompt("Summarise this in one sentence.");
///     Ok(ctx.sample("summary", request).await?.text())
/// }
/// ```
impl Context {
    /// Asks the person to fill in a form. The answer is checked like a tool's arguments.
    ///
    /// # Errors
    ///
    /// If the answer is not there yet, is not valid, or the client [cannot give
    /// one](crate::ClientInfo::can_elicit).
    pub fn elicit<T: Form>(
        &self,
        name: &str,
        message: &str,
    ) -> impl Future<Output = Result<Elicited<T>, Error>> + Send + use<T> {
        let schema = self.server().form_schema(T::NAME).unwrap_or("{}");
        let form = FittedForm::new(schema, self.revision());
        self.elicit_shape(name, message, &form.schema, form.lists, T::shape())
    }

    /// Like [`elicit`](Self::elicit), with MCP's `requestedSchema` written by hand and sent as it
    /// is. The answer is as the client gave it: it is not checked against that schema.
    ///
    /// # Errors
    ///
    /// As [`elicit`](Self::elicit).
    pub fn elicit_with_schema(
        &self,
        name: &str,
        message: &str,
        schema: &Value,
    ) -> impl Future<Output = Result<Elicited<Map<String, Value>>, Error>> + Send + use<> {
        static ANY_OBJECT: Shape = Shape::map(&Shape::ANY);
        let (schema, lists) = (schema.to_string(), TypedLists::default());
        self.elicit_shape(name, message, &schema, lists, &ANY_OBJECT)
    }

    /// Asks the client's model.
    ///
    /// # Errors
    ///
    /// If the answer is not there yet, is not valid, or the client [cannot give
    /// one](crate::ClientInfo::can_sample).
    pub fn sample(
        &self,
        name: &str,
        request: Sampling,
    ) -> impl Future<Output = Result<Sampled, Error>> + Send + use<> {
        let params = json!(request.for_revision(self.revision())).to_string();
        self.ask_and_read(name, Question::Sampling, params, Sampled::deserialize)
    }

    /// Asks for the client's roots.
    ///
    /// # Errors
    ///
    /// If the answer is not there yet, is not valid, or the client [cannot give
    /// one](crate::ClientInfo::can_list_roots).
    pub fn roots(
        &self,
        name: &str,
    ) -> impl Future<Output = Result<Vec<Root>, Error>> + Send + use<> {
        let read =
            |mut answer: Node<'static>| Vec::deserialize(answer.take("roots").unwrap_or_default());
        self.ask_and_read(name, Question::Roots, "{}".to_owned(), read)
    }

    fn elicit_shape<T: DeserializeOwned>(
        &self,
        name: &str,
        message: &str,
        schema: &str,
        lists: TypedLists,
        shape: &'static Shape,
    ) -> impl Future<Output = Result<Elicited<T>, Error>> + Send + use<T> {
        let message = json!(message);
        let params = format!(r#"{{"message":{message},"requestedSchema":{schema}}}"#);
        // A form's schema cannot forbid other keys, so they are dropped.
        let read = move |mut content: Node<'static>| {
            lists.split(&mut content);
            check_input(shape, &mut content, Repairs::Lenient)?;
            decode(shape, content)
        };
        self.ask_and_read(name, Question::Form, params, move |mut answer| {
            let content = answer.take("content").filter(|content| !content.is_null());
            match answer.text("action") {
                Some("accept") => read(content.unwrap_or(Node::EMPTY_OBJECT))
                    .map(Elicited::Accepted)
                    .map_err(|violations| violations.to_string()),
                Some("decline") => Ok(Elicited::Declined),
                Some("cancel") => Ok(Elicited::Cancelled),
                _ => Err("its action must be accept, decline or cancel".to_owned()),
            }
        })
    }

    /// An answer that `read` refuses is the client's error.
    fn ask_and_read<T, E: Display, R: FnOnce(Node<'static>) -> Result<T, E> + Send>(
        &self,
        name: &str,
        kind: Question,
        params: String,
        read: R,
    ) -> impl Future<Output = Result<T, Error>> + Send + use<T, E, R> {
        let answer = self.ask(name, kind, params);
        let invalid = format!("The answer to {name:?} is not valid");
        async move {
            read(answer.await?)
                .map_err(|cause| Fault::invalid_params(format!("{invalid}: {cause}")).into())
        }
    }
}
