//! The loop that takes the editor's messages.

use std::collections::{BTreeMap, HashSet};
use std::error::Error;
use std::path::{Path, PathBuf};
use std::time::Duration;

use crossbeam_channel::{after, never, select};
use lsp_server::{Connection, ErrorCode, Message, Notification, Request, Response};
use mcp_gen_dsl::source::identity;
use serde_json::{Value, json};

use crate::compile::Compiler;
use crate::discover;
use crate::documents::Documents;
use crate::hover::hover;
use crate::navigate::Cursor;
use crate::project::Project;
use crate::protocol::{Location, Params, path_of};

/// A design is read again once typing has paused for this long.
const PAUSE: Duration = Duration::from_millis(50);

type Outcome = Result<(), Box<dyn Error>>;

/// What saving a file of a design sets off.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OnSave {
    /// Its code is brought up to date, and `cargo check` runs.
    Compile,
    Nothing,
}

/// Serves one editor on stdin and stdout, until it says `shutdown` and `exit`.
///
/// # Errors
///
/// If the editor breaks the protocol, or leaves without `shutdown`.
pub fn serve(on_save: OnSave) -> Outcome {
    let (connection, threads) = Connection::stdio();
    let (id, editor) = connection.initialize_start()?;
    let greeting = json!({
        "serverInfo": {"name": "mcp-gen", "version": env!("CARGO_PKG_VERSION")},
        "capabilities": {
            "textDocumentSync": {"openClose": true, "change": 1, "save": true},
            "codeActionProvider": {"codeActionKinds": ["quickfix"]},
            "completionProvider": {"triggerCharacters": ["<"]},
            "definitionProvider": true,
            "referencesProvider": true,
            "hoverProvider": true,
        },
    });
    connection.initialize_finish(id, greeting)?;
    let folders = editor["workspaceFolders"].as_array().into_iter().flatten();
    let uris = folders
        .map(|folder| &folder["uri"])
        .chain([&editor["rootUri"]]);
    let server = Server {
        connection,
        on_save,
        compiler: Compiler::start()?,
        workspaces: uris
            .filter_map(|uri| Some(identity(&path_of(uri.as_str()?)?)))
            .collect(),
        documents: Documents::default(),
        projects: BTreeMap::new(),
        published: BTreeMap::new(),
    };
    server.run()?;
    Ok(threads.join()?)
}

struct Server {
    connection: Connection,
    on_save: OnSave,
    compiler: Compiler,
    workspaces: Vec<PathBuf>,
    documents: Documents,
    /// By the identity of their main files.
    projects: BTreeMap<PathBuf, Project>,
    /// The diagnostics that the editor has for each URI.
    published: BTreeMap<String, Vec<Value>>,
}

impl Server {
    fn run(mut self) -> Outcome {
        let (messages, reports) = (
            self.connection.receiver.clone(),
            self.compiler.reports.clone(),
        );
        loop {
            let is_stale = self.projects.values().any(|project| project.is_stale);
            let pause = if is_stale { after(PAUSE) } else { never() };
            select! {
                recv(messages) -> message => match message.map_err(|_| "the editor left without `shutdown`")? {
                    Message::Request(request) if self.connection.handle_shutdown(&request)? => return Ok(()),
                    Message::Request(request) => self.request(request)?,
                    Message::Notification(notification) => self.notification(notification)?,
                    Message::Response(_) => {}
                },
                recv(reports) -> report => {
                    let (path, report) = report?;
                    if let Some(project) = self.projects.get_mut(&identity(&path)) {
                        (project.compiled, project.is_stale) = (report, true);
                    }
                },
                recv(pause) -> _ => self.refresh()?,
            }
            // Every Rust text that was ever parsed would be kept otherwise. No design outlives a turn of this loop.
            proc_macro2::extra::invalidate_current_thread_spans();
        }
    }

    fn notification(&mut self, Notification { method, params }: Notification) -> Outcome {
        let Ok(mut params) = serde_json::from_value::<Params>(params) else {
            return Ok(());
        };
        let Some(path) = path_of(&params.text_document.uri) else {
            return Ok(());
        };
        let (file, document) = (identity(&path), params.text_document);
        match method.as_str() {
            "textDocument/didOpen" | "textDocument/didChange" => {
                let changed = params.content_changes.pop().map(|change| change.text);
                if let Some(text) = changed.or(document.text) {
                    self.documents.set(file.clone(), document.uri, &text);
                }
                self.adopt(&path, method == "textDocument/didOpen");
            }
            "textDocument/didSave" => {
                self.adopt(&path, true);
                for project in self.projects.values_mut() {
                    // It may be a file that a design embeds, or has been missing.
                    project.is_stale = true;
                    if self.on_save == OnSave::Compile && project.files.contains(&file) {
                        self.compiler.saved.send(project.path.clone())?;
                    }
                }
            }
            "textDocument/didClose" => {
                self.documents.close(&file);
                let open: HashSet<_> = self.documents.files().collect();
                self.projects
                    .retain(|_, project| project.files.iter().any(|file| open.contains(file)));
                self.publish()?;
            }
            _ => return Ok(()),
        }
        for project in self.projects.values_mut() {
            project.is_stale |= project.files.contains(&file);
        }
        Ok(())
    }

    /// Finds the designs of a file that has none yet. Searching the workspace is too slow for every key.
    fn adopt(&mut self, path: &Path, may_search: bool) {
        let file = identity(path);
        if self
            .projects
            .values()
            .any(|project| project.files.contains(&file))
        {
            return;
        }
        let workspaces = may_search.then_some(&self.workspaces[..]);
        for main in discover::designs(path, &self.documents, workspaces) {
            let project = self.projects.entry(identity(&main));
            project
                .or_insert_with(|| Project::new(main))
                .files
                .insert(file.clone());
        }
    }

    fn request(&mut self, Request { id, method, params }: Request) -> Outcome {
        self.refresh()?;
        let response = match self.answer(&method, params) {
            Ok(result) => Response::new_ok(id, result),
            Err((code, message)) => Response::new_err(id, code as i32, message),
        };
        Ok(self.connection.sender.send(response.into())?)
    }

    fn answer(&self, method: &str, params: Value) -> Result<Value, (ErrorCode, String)> {
        let answer: fn(&Cursor<'_>, &Params) -> Value = match method {
            "textDocument/definition" => |cursor, _| json!(cursor.definition()),
            "textDocument/references" => |cursor, params| {
                json!(
                    cursor.references(
                        params
                            .context
                            .as_ref()
                            .is_some_and(|context| context.include_declaration)
                    )
                )
            },
            "textDocument/completion" => |cursor, _| json!(cursor.completions()),
            "textDocument/hover" => |cursor, _| json!(hover(cursor)),
            "textDocument/codeAction" => quick_fixes,
            _ => {
                return Err((
                    ErrorCode::MethodNotFound,
                    format!("there is no method `{method}`"),
                ));
            }
        };
        let params: Params = serde_json::from_value(params)
            .map_err(|error| (ErrorCode::InvalidParams, error.to_string()))?;
        let file = identity(&path_of(&params.text_document.uri).unwrap_or_default());
        let project = self
            .projects
            .values()
            .find(|project| project.files.contains(&file));
        let cursor = project.map(|project| Cursor {
            project,
            documents: &self.documents,
            file: &file,
            position: params.position,
        });
        Ok(cursor.map_or(Value::Null, |cursor| answer(&cursor, &params)))
    }

    fn refresh(&mut self) -> Outcome {
        for project in self
            .projects
            .values_mut()
            .filter(|project| project.is_stale)
        {
            project.analyze(&self.documents);
        }
        self.publish()
    }

    /// Sends the diagnostics of each file for which they have changed.
    fn publish(&mut self) -> Outcome {
        let files = self.projects.values().flat_map(|project| &project.files);
        let mut current: BTreeMap<_, _> = files
            .map(|file| (self.documents.uri(file), Vec::new()))
            .collect();
        let mut seen = HashSet::new();
        // Two designs may include the same file.
        for finding in self.projects.values().flat_map(|project| &project.findings) {
            if seen.insert((&finding.location.uri, &finding.diagnostic)) {
                current
                    .entry(finding.location.uri.clone())
                    .or_default()
                    .push(finding.diagnostic.clone());
            }
        }
        let gone = self
            .published
            .keys()
            .filter(|uri| !current.contains_key(*uri));
        let changed = (current.iter()).filter(|(uri, all)| self.published.get(*uri) != Some(all));
        let none = Vec::new();
        for (uri, diagnostics) in gone.map(|uri| (uri, &none)).chain(changed) {
            let params = json!({"uri": uri, "diagnostics": diagnostics});
            let notification =
                Notification::new("textDocument/publishDiagnostics".to_owned(), params);
            self.connection.sender.send(notification.into())?;
        }
        self.published = current;
        Ok(())
    }
}

/// The fixes of the findings that the range touches.
fn quick_fixes(cursor: &Cursor<'_>, params: &Params) -> Value {
    let own = cursor.documents.uri(cursor.file);
    let is_touched = |Location { uri, range }: &Location| {
        *uri == own && range.start <= params.range.end && params.range.start <= range.end
    };
    let touched = (cursor.project.findings.iter()).filter(|finding| is_touched(&finding.location));
    touched.flat_map(|finding| finding.fixes.clone()).collect()
}
