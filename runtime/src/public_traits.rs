//! The traits of public types that a private change could take away unnoticed. It holds if it compiles.

use std::error::Error as StdError;
use std::fmt::Debug;

use crate::*;

macro_rules! implement {
    ([$($bounds:tt)*] for $($type:ty),+) => {
        const _: () = {
            const fn holds<T: $($bounds)*>() {}
            $(holds::<$type>();)+
        };
    };
}

implement!([Clone + Debug + Send + Sync + Unpin] for
    Arguments, AuditRecord<'_>, CacheHint, CallInfo, CallOutput, Next, Caller, Changes, ClientInfo, Completion,
    Content, Context, Elicited<()>, ErrorCodes, ErrorReply, Limits, LogLevel, LoggedMessage<'_>,
    OperationInfo<'_>, OperationKind, Outcome, Progress, PromptMessage, Rate, Resource,
    ResourceContents, ResourcePage, Revision, Role, Root, Sampled, Sampling, Server,
    StreamSender<std::rc::Rc<()>>);
implement!([Debug + Send + Sync + Unpin] for Builder, Error, Extension, ErrorReport<'_>);
implement!([StdError + Send + Sync + 'static] for RpcError, ServerError, UnknownRevision);

#[cfg(feature = "schema")]
implement!([Clone + Debug + Send + Sync + Unpin] for DynamicTool);

#[cfg(feature = "http")]
mod over_http {
    use super::*;

    implement!([Clone + Debug + Send + Sync + Unpin] for EventStreams, HttpServer, HttpService);
    implement!([Debug + Send + Sync + Unpin] for ResponseBody);
    implement!([StdError + Send + Sync + 'static] for Rejection);
}

#[cfg(feature = "api")]
mod of_apis {
    use super::{Debug, StdError};
    use crate::api::*;

    implement!([Clone + Debug + Send + Sync + Unpin] for Api, Reply);
    implement!([Debug + Send + Sync + Unpin] for Request);
    implement!([StdError + Send + Sync + 'static] for ApiError);
}

#[cfg(feature = "oauth")]
implement!([Clone + Debug + Send + Sync + Unpin] for Claims, OAuth);

#[cfg(feature = "client")]
mod of_the_client {
    use super::{Debug, StdError};
    use crate::client::*;

    implement!([Clone + Debug + Send + Sync + Unpin] for
        Client, ClientBuilder, Hub, HubConfig, HubTool, Interest, Notification, Progress, Prompt,
        PromptArgument, PromptResult, Resource, ResourceResult, ResourceTemplate, ServerInfo, Tool,
        ToolResult);
    implement!([Debug + Send + Sync + Unpin] for Subscription);
    implement!([Debug + Send + Unpin] for Call<ToolResult>, Transport);
    implement!([Clone + StdError + Send + Sync + 'static] for ClientError);
}

#[cfg(feature = "sign-in")]
mod of_signing_in {
    use super::Debug;
    use crate::client::sign_in::*;

    implement!([Clone + Debug + Send + Sync + Unpin] for OAuthClient, SavedTokens, SignIn, TokenFolder);
}
