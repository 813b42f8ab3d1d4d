//! Names and sizes that hosts limit.

use super::{allows, raw, warning};
use crate::diagnostic::{Code, Diagnostic};
use crate::graph::reach;
use crate::model::{Host, Json, Kind, Model, Spanned, Tool};

const LONGEST_TOOL_NAME: usize = 40;
const LONGEST_PROPERTY_NAME: usize = 64;
const LONGEST_DESCRIPTION: usize = 1024;
const LARGEST_INPUT_SCHEMA: usize = 5000;
const MOST_TOOLS: usize = 40;
/// For a host that states no limit: past this a list crowds out the conversation.
const CROWDING_TOOLS: usize = 128;
const SEARCH_ADVICE: &str =
    "set `server: {discovery: search}`, which lists a search in their place";

pub(super) fn check(
    model: &Model,
    host: Option<&Host>,
    input_schema_size: &dyn Fn(&str) -> Option<usize>,
    found: &mut Vec<Diagnostic>,
) {
    let longest = host.map_or(LONGEST_DESCRIPTION, |host| host.longest_description);
    let long_text = |text: &Spanned<String>| long_text(text, longest);
    for tool in &model.tools {
        let size = input_schema_size(&tool.name);
        let description = tool.presentation.description.as_ref();
        let name = host.map_or_else(|| tool_name(tool), |host| name_for(host, model, tool));
        let warnings = (name.into_iter())
            .chain(property_names(model, tool))
            .chain(root_union(model, tool))
            .chain(description.and_then(long_text))
            .chain(size.and_then(|size| large_schema(tool, size)));
        found.extend(warnings.filter(|warning| !tool.allow.contains(&warning.code)));
    }
    let tools = model
        .tools
        .iter()
        .filter(|tool| !allows(tool, Code::LongDescription));
    reach(model, tools.filter_map(|tool| tool.input.as_ref()), |ty| {
        found.extend(ty.annotations.description.as_ref().and_then(long_text));
        let raw = raw::schemas(ty).into_iter();
        let texts = raw.filter_map(|schema| schema.get("description")?.as_str());
        found.extend(texts.filter_map(|text| long_text(&ty.span.with(text.to_owned()))));
    });
    let others = (model.resources.iter().map(|one| &one.presentation))
        .chain(model.prompts.iter().map(|one| &one.presentation))
        .chain([&model.presentation])
        .map(|presentation| &presentation.description);
    found.extend(
        others
            .chain([&model.instructions])
            .flatten()
            .filter_map(long_text),
    );
    found.extend(host.map_or_else(|| many_tools(model), |host| too_many_for(host, model)));
}

fn tool_name(tool: &Tool) -> Option<Diagnostic> {
    let name = &tool.name;
    let (message, note) = if !name
        .chars()
        .all(|c| c.is_ascii_alphanumeric() || matches!(c, '_' | '-'))
    {
        (
            format!("the tool name `{name}` has characters outside `A-Z a-z 0-9 _ -`"),
            "Claude and OpenAI hosts refuse such names, even for a dot",
        )
    } else if name.len() > LONGEST_TOOL_NAME {
        (
            format!("the tool name `{name}` is longer than {LONGEST_TOOL_NAME} characters"),
            "Claude, OpenAI hosts and Cursor allow 60 to 64, and add the server's name first",
        )
    } else {
        return None;
    };
    Some(
        warning(Code::ToolName, message)
            .at(name.span, "")
            .note(note)
            .help("rename the tool"),
    )
}

fn name_for(host: &Host, model: &Model, tool: &Tool) -> Option<Diagnostic> {
    let (name, title) = (&tool.name, host.title);
    let prefix = host.prefix.map_or(0, |marks| marks + model.name.len());
    let is_refused = |c: &char| !c.is_ascii_alphanumeric() && !host.name_marks.contains(*c);
    let note = match (name.chars().find(is_refused), host.longest_name) {
        (Some(mark), _) => format!("it takes no `{mark}`"),
        (_, longest) if prefix + name.len() <= longest => return None,
        (_, longest) if prefix == 0 => format!("it takes at most {longest} characters"),
        (_, longest) => format!(
            "it takes at most {longest} characters, of which {prefix} go to the server's name"
        ),
    };
    let warning = warning(
        Code::ToolName,
        format!("{title} refuses the tool name `{name}`"),
    );
    Some(warning.at(name.span, "").note(note).help("rename the tool"))
}

fn property_names<'a>(model: &'a Model, tool: &'a Tool) -> impl Iterator<Item = Diagnostic> {
    let allowed = |c: char| c.is_ascii_alphanumeric() || matches!(c, '_' | '.' | '-');
    let names = tool
        .input
        .iter()
        .flat_map(|input| model.fields(input))
        .map(|field| field.name.clone());
    let raw = raw_input(model, tool).into_iter().flat_map(|schema| {
        let properties = raw::members(schema.value.get("properties")).iter();
        properties.map(move |(name, _)| schema.span.with(name.clone()))
    });
    (names.chain(raw))
        .filter(move |name| {
            !(1..=LONGEST_PROPERTY_NAME).contains(&name.len()) || !name.chars().all(allowed)
        })
        .map(|name| {
            warning(
                Code::PropertyName,
                format!("the Anthropic API refuses the input field `{name}`"),
            )
            .at(name.span, "")
            .help(format!(
                "use 1 to {LONGEST_PROPERTY_NAME} of `A-Z a-z 0-9 _ . -`"
            ))
        })
}

fn raw_input<'a>(model: &'a Model, tool: &'a Tool) -> Option<Spanned<&'a Json>> {
    let base = model.layers(tool.input.as_ref()?).last()?;
    match &base.kind {
        Kind::Schema(schema) => Some(base.span.with(schema)),
        _ => None,
    }
}

fn root_union(model: &Model, tool: &Tool) -> Option<Diagnostic> {
    let schema = raw_input(model, tool)?;
    let refused = ["anyOf", "oneOf", "allOf", "enum", "not"];
    let keyword = refused
        .into_iter()
        .find(|keyword| schema.get(keyword).is_some())?;
    let message = format!(
        "the input schema of `{}` has `{keyword}` at its root",
        tool.name
    );
    Some(
        (warning(Code::RootUnion, message).at(schema.span, ""))
            .note("the Anthropic or OpenAI API refuses every request that offers such a tool")
            .help("make it a field, as in `input: {value: …}`, or check it in Rust"),
    )
}

fn long_text(text: &Spanned<String>, longest: usize) -> Option<Diagnostic> {
    let length = text.chars().count();
    (length > longest).then(|| {
        warning(
            Code::LongDescription,
            format!("this text has {length} characters"),
        )
        .at(text.span, "")
        .note("OpenAI's API has refused more than 1,024, and Claude Code cuts it at 2,048")
        .help("put what matters first, or move the detail to a resource")
    })
}

fn large_schema(tool: &Tool, size: usize) -> Option<Diagnostic> {
    (size > LARGEST_INPUT_SCHEMA).then(|| {
        warning(
            Code::LargeSchema,
            format!("the input schema of `{}` has {size} bytes", tool.name),
        )
        .at(tool.name.span, "")
        .note("Codex strips the descriptions from one over 5,000")
        .help("shorten its descriptions, or split the tool")
    })
}

fn many_tools(model: &Model) -> Option<Diagnostic> {
    let first_too_many = model.tools.get(MOST_TOOLS)?;
    model
        .tools
        .iter()
        .all(|tool| tool.tags.is_empty())
        .then(|| {
            warning(
                Code::ManyTools,
                format!("there are {} tools, and none has `tags`", model.tools.len()),
            )
            .at(first_too_many.name.span, "some hosts stop before this one")
            .note("Cursor has taken only 40 tools, and VS Code 128, from all servers together")
            .help(SEARCH_ADVICE)
            .help("or add `tags`, so that people can choose some with `--tags`")
        })
}

fn too_many_for(host: &Host, model: &Model) -> Option<Diagnostic> {
    let first_too_many = model.tools.get(host.most_tools.unwrap_or(CROWDING_TOOLS))?;
    let note = match host.most_tools {
        Some(most) => format!("{} takes {most}, from all servers together", host.title),
        None => format!(
            "{} states no limit, but such a list crowds out the conversation",
            host.title
        ),
    };
    let advice = match model.server.searches {
        true => "pin fewer",
        false => SEARCH_ADVICE,
    };
    let warning = warning(
        Code::ManyTools,
        format!("{} tools are listed", model.tools.len()),
    );
    Some(
        warning
            .at(first_too_many.name.span, "")
            .note(note)
            .help(advice),
    )
}
