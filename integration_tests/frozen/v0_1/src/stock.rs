//! Existing code, which knows nothing of MCP.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Part {
    pub id: u64,
    #[schemars(length(min = 1))]
    pub name: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Size {
    pub width: u16,
    pub height: Option<u16>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Receipt {
    pub paid: String,
    pub price: String,
}

#[derive(Debug, thiserror::Error)]
pub enum StockError {
    #[error("no part {id}")]
    Missing { id: u64 },
    #[error("{days} days late")]
    Late { days: u32 },
    #[error("withdrawn")]
    Withdrawn,
}

pub struct Stock;

impl Stock {
    pub async fn find(&self, id: u64) -> Result<Part, StockError> {
        let name = "bolt".to_owned();
        match id {
            1 => Ok(Part { id, name }),
            2 => Err(StockError::Withdrawn),
            3 => Err(StockError::Late { days: 31 }),
            4 => Err(StockError::Late { days: 1 }),
            _ => Err(StockError::Missing { id }),
        }
    }
}
