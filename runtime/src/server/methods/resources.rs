//! `resources/read`, and finding the resource that a URI means.

use super::tools::checked_output;
use super::wrong_output;
use crate::ResourceContents;
use crate::blueprint::{Body, Output};
use crate::json::Object;
use crate::server::Fault;
use crate::server::call::Invocation;
use crate::server::fault::Subject;
use crate::server::registry::{Resource, ResourceSource};
use crate::server::request::Request;
use crate::uri::normalise;
use crate::value::{Arguments, Node, Violations, check_input};

/// Matching keeps a table as long as the URI for each part of a template.
const MAX_URI_BYTES: usize = 64 * 1024;

pub(super) async fn read(request: &Request<'_>, mut params: Node<'_>) -> Result<Object, Fault> {
    let uri = request.required_text(&mut params, "uri")?;
    let (resource, variables) = find(request, &uri)?;
    let (operation, subject) = (&resource.operation, Subject::Resource(&uri));
    let context = request.asking_context(&mut params)?;
    let mut invocation = Invocation::admit(request, subject, operation, context).await?;
    let variables = variables.map_err(|violations| request.violated(subject, &violations))?;

    let output = match &resource.source {
        ResourceSource::Fixed(Body::Text(text)) => Output::Text((*text).to_owned()),
        ResourceSource::Fixed(Body::Bytes(bytes)) => Output::Bytes(bytes.to_vec()),
        ResourceSource::Method(handler) => {
            invocation.run(handler, operation.input, variables).await?
        }
    };
    let mut contents = match output {
        Output::Text(text) => ResourceContents::text(&*uri, text),
        Output::Json(json) => ResourceContents::text(&*uri, checked_output(operation, json)?),
        Output::Bytes(bytes) => ResourceContents::blob(&*uri, bytes),
        _ => return Err(wrong_output()),
    };
    contents.mime_type.clone_from(&resource.mime_type);
    let has_answers = invocation.context.0.state.lock().answers.is_some();
    let mut result =
        request.cacheable_result(operation.cache, has_answers || !operation.scopes.is_empty());
    result.member("contents", &[contents]);
    Ok(result)
}

/// The checked variables of a URI, or what is wrong with them.
pub(super) type Variables = Result<Node<'static>, Violations>;

/// A resource that the caller may see and use.
pub(super) fn find<'r>(
    request: &Request<'r>,
    uri: &str,
) -> Result<(&'r Resource, Variables), Fault> {
    if uri.len() > MAX_URI_BYTES {
        return Err(Fault::invalid_params(format!(
            "The URI is longer than {MAX_URI_BYTES} bytes"
        )));
    }
    let normal = normalise(uri);
    // Hidden resources take part, so that hiding one never hands its URIs to a broader template.
    let resources = request.server.registry().resources.values().rev();
    let matches =
        resources.filter_map(|resource| Some((resource, resource.template.matches(&normal)?)));
    let best = matches.max_by_key(|(resource, _)| {
        (
            resource.template.specificity(),
            resource.template_listing.is_none(),
        )
    });
    let Some((resource, found)) =
        best.filter(|(resource, _)| request.view().shows_resource(resource))
    else {
        return Err(request.resource_not_found(uri, None));
    };
    request.view().require_scopes(&resource.operation)?;

    let shape = resource.operation.input;
    // A URI is all text, so its variables are converted in every mode.
    let mode = request.server.settings().arguments.max(Arguments::Coerce);
    let variables = found
        .to_params(shape)
        .and_then(|mut variables| check_input(shape, &mut variables, mode).map(|()| variables));
    Ok((resource, variables))
}
