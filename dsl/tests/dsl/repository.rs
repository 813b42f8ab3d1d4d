//! Every design in the repository and its manual loads, fits the editor's schema, and is ordinary YAML.

use std::fs;
use std::path::{Path, PathBuf};

use mcp_gen_dsl::source::Sources;
use mcp_gen_dsl::{Design, design_schema, yaml};
use serde_json::{Value, json};

fn files(folder: &Path, found: &mut Vec<PathBuf>) {
    for entry in fs::read_dir(folder).unwrap().map(Result::unwrap) {
        let name = entry.file_name().to_string_lossy().into_owned();
        if !entry.file_type().unwrap().is_dir() {
            found.push(entry.path());
        } else if !name.starts_with('.')
            && !matches!(name.as_str(), "target" | "node_modules" | "corpus")
        {
            files(&entry.path(), found);
        }
    }
}

/// Each design with the file that holds it. One that has a `.stderr` beside it is wrong on purpose.
fn designs() -> Vec<(PathBuf, String)> {
    let mut paths = Vec::new();
    files(Path::new(".."), &mut paths);
    let mut designs = Vec::new();
    for path in paths
        .iter()
        .filter(|path| !path.with_extension("stderr").exists())
    {
        let texts = match path.extension().and_then(|extension| extension.to_str()) {
            Some("yaml" | "yml") => vec![fs::read_to_string(path).unwrap()],
            Some("md") => {
                let page = fs::read_to_string(path).unwrap();
                let blocks = page.split("```yaml\n").skip(1);
                blocks
                    .filter_map(|rest| Some(rest.split_once("\n```")?.0.to_owned() + "\n"))
                    .collect()
            }
            _ => Vec::new(),
        };
        let has = |text: &str, key| text.lines().any(|line| line.starts_with(key));
        let whole = texts
            .into_iter()
            .filter(|text| has(text, "name:") && has(text, "version:"));
        designs.extend(whole.map(|text| (path.clone(), text)));
    }
    assert!(designs.len() > 1);
    designs
}

fn read(path: &Path, text: &str) -> Value {
    let tree = yaml::parse(
        path,
        text.as_bytes(),
        &mut Sources::default(),
        &mut Vec::new(),
    );
    tree.unwrap().to_json().to_value()
}

#[test]
fn each_loads() {
    for (path, text) in designs() {
        let errors = Design::parse(&path, &text).err().unwrap_or_default();
        // A page may show the top of a design alone, and has no files beside it.
        let is_page = path.extension().is_some_and(|extension| extension == "md");
        let is_excerpt = |code| is_page && matches!(code, "missing-file" | "nothing-exposed");
        assert!(
            errors.iter().all(|error| is_excerpt(error.code)),
            "{errors}"
        );
    }
}

#[test]
fn each_fits_the_editor_schema() {
    let validator = jsonschema::validator_for(&design_schema()).unwrap();
    for (path, text) in designs() {
        if let Err(error) = validator.validate(&read(&path, &text)) {
            panic!("{} at {}: {error}", path.display(), error.instance_path());
        }
    }
}

#[test]
fn serde_yaml_reads_the_same_values() {
    for (path, text) in designs() {
        let mut theirs: serde_yaml::Value = serde_yaml::from_str(&text).unwrap();
        theirs.apply_merge().unwrap();
        assert_eq!(
            read(&path, &text),
            serde_json::to_value(theirs).unwrap(),
            "{}",
            path.display()
        );
    }
}

#[test]
fn the_editor_schema_refuses_mistakes() {
    let validator = jsonschema::validator_for(&design_schema()).unwrap();
    let with_tool = |tool| json!({"name": "a", "version": 1, "tools": {"run": tool}});
    assert!(validator.is_valid(&with_tool(json!({"description": "Run."}))));
    for tool in [
        json!({}),
        json!({"description": "Run.", "inputSchema": {}}),
        json!({"description": "Run.", "timeout": "soon"}),
        json!({"description": "Run.", "allow": ["everything"]}),
        json!({"description": "Run.", "input": {"a": {"type": "string", "min_length": 1}}}),
        json!({"description": "Run.", "input": {"a": {"type": "string", "minLength": 1.5}}}),
    ] {
        assert!(!validator.is_valid(&with_tool(tool.clone())), "{tool}");
    }
}
