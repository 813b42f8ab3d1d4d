//! Answers every request with the text of the variable `REPLY`.
//!
//! To stand in for an API, it has only the path `ONLY_PATH`, and waits for `DELAY_MS` first.

use std::env::var;
use std::error::Error;
use std::time::Duration;

use http_body_util::{BodyExt, Full};
use hyper::body::{Bytes, Incoming};
use hyper::header::{CONTENT_TYPE, HeaderValue};
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper::{Request, Response, StatusCode};
use hyper_util::rt::TokioIo;
use tokio::net::TcpSocket;

/// Room for all the connections that a proxy opens at once.
const BACKLOG: u32 = 4096;

fn main() -> Result<(), Box<dyn Error>> {
    let delay = var("DELAY_MS").ok().map(|ms| ms.parse()).transpose()?;
    let mut runtime = tokio::runtime::Builder::new_current_thread();
    // Timers would raise the floor.
    if delay.is_some() {
        runtime.enable_time();
    }
    let runtime = runtime.enable_io().build()?;
    runtime.block_on(serve(delay.map(Duration::from_millis)))
}

async fn serve(delay: Option<Duration>) -> Result<(), Box<dyn Error>> {
    let reply: &'static str = var("REPLY")?.leak();
    let only_path: Option<&'static str> = var("ONLY_PATH").ok().map(|path| &*path.leak());
    let socket = TcpSocket::new_v4()?;
    socket.bind("127.0.0.1:0".parse()?)?;
    let listener = socket.listen(BACKLOG)?;
    eprintln!("listening on http://{}/mcp", listener.local_addr()?);
    loop {
        let (stream, _) = listener.accept().await?;
        stream.set_nodelay(true)?;
        let respond = service_fn(move |request: Request<Incoming>| async move {
            let is_missing = only_path.is_some_and(|path| path != request.uri().path());
            request.into_body().collect().await?;
            if let Some(delay) = delay {
                tokio::time::sleep(delay).await;
            }
            let mut response = Response::new(Full::new(Bytes::from_static(reply.as_bytes())));
            if is_missing {
                *response.status_mut() = StatusCode::NOT_FOUND;
            }
            response
                .headers_mut()
                .insert(CONTENT_TYPE, HeaderValue::from_static("application/json"));
            Ok::<_, hyper::Error>(response)
        });
        tokio::spawn(http1::Builder::new().serve_connection(TokioIo::new(stream), respond));
    }
}
