//! The design's methods. The scenarios stand in for the API.

use std::sync::OnceLock;

use mcp_gen_runtime::api::{Api, ApiError, Reply, Request};
use mcp_gen_runtime::http::{Method, StatusCode};
use mcp_gen_runtime::serde_json::json;
use mcp_gen_runtime::{Context, Error};

use crate::generated::{Config, Crate, Failure, MoveCrateInput, Service, Setup, WeighInput};

/// What the web page stores.
pub static KEY: OnceLock<String> = OnceLock::new();

pub struct Depot;

impl Service for Depot {
    async fn weigh(&self, ctx: &Context, input: WeighInput) -> Result<u32, Error> {
        let setup = Setup::of(ctx)?;
        let config: &Config = &setup.config;
        assert_eq!(*setup.sign, format!("{} bays", config.bays));
        ctx.start_task().await;
        // With no crates, it runs until it is cancelled.
        if input.crates == 0 {
            std::future::pending::<()>().await;
        }
        Ok(input.crates * 20)
    }

    async fn move_crate(&self, ctx: &Context, input: MoveCrateInput) -> Result<Crate, Error> {
        let stock: Api = ctx.api("stock")?;
        let moving: Request = stock.post("/moves").body(&input);
        let moved: Reply = moving.send().await?;
        assert_eq!(moved.status(), StatusCode::CREATED);
        assert_eq!(moved.headers()["x-move"], "m1");
        assert_eq!(moved.bytes(), b"7");
        assert_eq!(moved.json::<u8>()?, 7);

        let opening = stock.put("/gate").form(json!({"open": true}));
        let gate = opening.text().await?;
        assert_eq!(gate, "open");
        let logging = stock.patch("/log").raw("text/plain", "moved");
        logging.send().await?;
        let refusal: ApiError = stock.delete("/holds").send().await.err().ok_or("held")?;
        assert_eq!(refusal.status(), Some(StatusCode::CONFLICT));
        assert_eq!(refusal.reply().map(Reply::text).as_deref(), Some("none"));
        stock.request(Method::OPTIONS, "/gate").send().await?;

        let reading = stock.get("/crates/{id}").path("id", &input.id);
        let reading = reading.query("depth", 2).header("X-Tenant", "north");
        Ok(reading.json::<Crate>().await?)
    }

    async fn unlock(&self, ctx: &Context) -> Result<String, Error> {
        if !ctx.client().can_elicit_url() {
            return Err(Failure::NotConnected.into());
        }
        let stored = || std::future::ready(Ok::<_, Error>(KEY.get().cloned()));
        let asked = ctx.elicit_url("key", "Enter the key.", "https://example.com/key", stored);
        let key = asked.await?.accepted();
        Ok(key.unwrap_or_else(|| "locked".to_owned()))
    }
}
