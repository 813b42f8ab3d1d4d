//! A server with the standard flags. Given the one argument `tour`, it tries the API on itself.

mod clients;
mod embedding;
mod service;
#[expect(dead_code, reason = "it only has to compile")]
mod signatures;

use std::process::ExitCode;

use mcp_gen_runtime::{Builder, tokio};

use crate::generated;

type Tried = Result<(), mcp_gen_runtime::Error>;

pub fn main() -> ExitCode {
    if !std::env::args().skip(1).eq(["tour"]) {
        return builder().run();
    }
    let runtime = tokio::runtime::Runtime::new().expect("there is no runtime");
    runtime.block_on(tour()).expect("the tour fails");
    println!("toured");
    ExitCode::SUCCESS
}

fn builder() -> Builder {
    generated::server(service::Depot)
}

async fn tour() -> Tried {
    embedding::values();
    embedding::settings().await?;
    embedding::middleware().await?;
    embedding::additions().await?;
    embedding::discovery().await?;
    clients::tasks().await?;
    clients::links().await?;
    clients::hub().await
}
