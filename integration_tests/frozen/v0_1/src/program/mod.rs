//! A server with the standard flags. Given the one argument `tour`, it tries the API on itself.

mod clients;
mod embedding;
mod service;
#[expect(dead_code, reason = "it only has to compile")]
mod signatures;
mod values;

use std::process::ExitCode;
use std::sync::Arc;

use mcp_gen_runtime::Builder;

use crate::generated::{self, Services};
use crate::stock::Stock;

type Tried = Result<(), mcp_gen_runtime::Error>;

pub fn main() -> ExitCode {
    if !std::env::args().skip(1).eq(["tour"]) {
        return builder().run();
    }
    tour().expect("the tour fails");
    println!("toured");
    ExitCode::SUCCESS
}

fn builder() -> Builder {
    let services = Services {
        stock: Arc::new(Stock),
        notes: Arc::default(),
    };
    generated::server(services, service::Workshop)
}

#[tokio::main(flavor = "current_thread")]
async fn tour() -> Tried {
    values::generated_types()?;
    values::errors();
    embedding::hooks().await?;
    embedding::exposure().await?;
    embedding::changes().await?;
    embedding::http().await?;
    embedding::deployment();
    clients::typed().await?;
    clients::untyped().await?;
    clients::hub().await
}
