//! `mcp-gen schema`.

use crate::fault::Outcome;
use crate::output;

/// Print the JSON Schema of a file format, for editors
#[derive(clap::Args)]
#[command(after_help = "\
Example:
  mcp-gen schema design > design.schema.json

Then start the design with this line:
  # yaml-language-server: $schema=design.schema.json")]
pub(crate) struct Args {
    /// The kind of file
    #[arg(value_enum)]
    kind: Kind,
}

#[derive(Clone, Copy, clap::ValueEnum)]
pub(crate) enum Kind {
    /// A design
    Design,
    /// A scenario file
    Scenario,
}

impl Kind {
    pub(crate) fn schema(self) -> String {
        match self {
            Self::Design => format!("{:#}\n", mcp_gen_dsl::design_schema()),
            Self::Scenario => format!("{:#}\n", mcp_gen_scenario::command::json_schema()),
        }
    }
}

pub(crate) fn run(args: Args) -> Outcome {
    output::result(args.kind.schema())
}
