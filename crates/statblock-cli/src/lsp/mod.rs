//! `statblock lsp`: the session with an editor, and the files that the editor has open.

mod checker;
mod convert;
mod requests;

use std::collections::BTreeMap;
use std::path::PathBuf;

use lsp_server::{Connection, Message, Notification, Request};
use lsp_types::notification::{self, Notification as _};
use lsp_types::request::{RegisterCapability, Request as _};
use lsp_types::*;
use statblock_editor::Lines;

use crate::workspace::{Workspace, is_project_file};
use checker::Checker;

/// Serve an editor with the Language Server Protocol, on standard input and output
#[derive(clap::Args)]
#[command(after_help = "\
An editor starts it. It gives diagnostics, completion, hover, definitions, references and renaming.

Examples:
  statblock lsp
  statblock lsp adventure rules mods/hard scenarios")]
pub struct Arguments {
    /// Layers of rules, lowest first, and scenarios. Without any, the folders that the editor has open
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
}

/// The URI by which the editor knows each open file, and the file's version.
type OpenFiles = BTreeMap<PathBuf, (Uri, i32)>;

struct Server<'a> {
    connection: &'a Connection,
    workspace: Workspace,
    open: OpenFiles,
    checker: Checker,
}

pub fn serve(Arguments { paths }: &Arguments) -> Result<(), String> {
    let workspace = Workspace::new(paths)?;
    let (connection, threads) = Connection::stdio();
    let outcome = run(&connection, workspace, paths.is_empty());
    drop(connection);
    // After an error, the thread that reads may wait for ever.
    let outcome = outcome.and_then(|()| Ok(threads.join()?));
    outcome.map_err(|error| format!("error: {error}"))
}

fn run(
    connection: &Connection,
    mut workspace: Workspace,
    needs_roots: bool,
) -> Result<(), Box<dyn std::error::Error>> {
    let (id, parameters) = connection.initialize_start()?;
    let server_info =
        Some(ServerInfo { name: "statblock".into(), version: Some(env!("CARGO_PKG_VERSION").into()) });
    let result = InitializeResult { capabilities: capabilities(), server_info };
    connection.initialize_finish(id, serde_json::to_value(result)?)?;
    // Only these parts are read, so that an odd capability of the editor cannot stop the server.
    let folders =
        parameters["workspaceFolders"].as_array().into_iter().flatten().map(|folder| &folder["uri"]);
    let roots =
        folders.chain([&parameters["rootUri"]]).filter_map(|uri| convert::path(&uri.as_str()?.parse().ok()?));
    roots.filter(|_| needs_roots).for_each(|root| workspace.add_root(root));
    if parameters["capabilities"]["workspace"]["didChangeWatchedFiles"]["dynamicRegistration"] == true {
        connection.sender.send(watch_request().into())?;
    }

    let sender = connection.sender.clone();
    let checker = Checker::start(move |notification| drop(sender.send(notification.into())));
    let mut server = Server { connection, workspace, open: OpenFiles::new(), checker };
    server.scan();
    for message in &connection.receiver {
        match message {
            Message::Request(request) if connection.handle_shutdown(&request)? => return Ok(()),
            Message::Request(request) => connection.sender.send(server.answer(request).into())?,
            Message::Notification(notification) => drop(server.take(notification)),
            Message::Response(_) => {}
        }
    }
    Err("the editor left without asking the server to shut down".into())
}

fn capabilities() -> ServerCapabilities {
    let sync = TextDocumentSyncOptions {
        open_close: Some(true),
        change: Some(TextDocumentSyncKind::INCREMENTAL),
        save: Some(TextDocumentSyncSaveOptions::Supported(true)),
        ..Default::default()
    };
    let trigger_characters = Some([".", "\"", "'"].map(String::from).into());
    let rename =
        RenameOptions { prepare_provider: Some(true), work_done_progress_options: Default::default() };
    ServerCapabilities {
        position_encoding: Some(PositionEncodingKind::UTF16),
        text_document_sync: Some(sync.into()),
        completion_provider: Some(CompletionOptions { trigger_characters, ..Default::default() }),
        hover_provider: Some(true.into()),
        definition_provider: Some(OneOf::Left(true)),
        references_provider: Some(OneOf::Left(true)),
        rename_provider: Some(OneOf::Right(rename)),
        ..Default::default()
    }
}

fn watch_request() -> Request {
    let method = notification::DidChangeWatchedFiles::METHOD;
    let watchers =
        serde_json::json!({ "watchers": [{ "globPattern": "**/*.{toml,csv,tsv,xlsx,xlsm,scenario,md}" }] });
    let registration =
        Registration { id: "files".into(), method: method.into(), register_options: Some(watchers) };
    Request::new(
        0.into(),
        RegisterCapability::METHOD.into(),
        RegistrationParams { registrations: vec![registration] },
    )
}

impl Server<'_> {
    /// `None` for a notification that is malformed, or of no concern.
    fn take(&mut self, Notification { method, params }: Notification) -> Option<()> {
        match &*method {
            notification::DidOpenTextDocument::METHOD => {
                let file = serde_json::from_value::<DidOpenTextDocumentParams>(params).ok()?.text_document;
                let path = convert::path(&file.uri)?;
                if !is_project_file(&path) && self.workspace.project.text(&path).is_none() {
                    return None;
                }
                self.workspace.edit(&path, file.text);
                self.open.insert(path, (file.uri, file.version));
            }
            notification::DidChangeTextDocument::METHOD => {
                return self.change(serde_json::from_value(params).ok()?);
            }
            notification::DidCloseTextDocument::METHOD => {
                let file = serde_json::from_value::<DidCloseTextDocumentParams>(params).ok()?.text_document;
                let (path, _) = self.open.remove_entry(&convert::path(&file.uri)?)?;
                self.workspace.close(&path);
            }
            notification::DidSaveTextDocument::METHOD | notification::DidChangeWatchedFiles::METHOD => {}
            _ => return None,
        }
        self.scan();
        Some(())
    }

    fn change(
        &mut self,
        DidChangeTextDocumentParams { text_document, content_changes }: DidChangeTextDocumentParams,
    ) -> Option<()> {
        let path = convert::path(&text_document.uri)?;
        self.open.get_mut(&path)?.1 = text_document.version;
        let mut text = self.workspace.project.text(&path)?.to_owned();
        for change in content_changes {
            let span = change.range.map_or(0..text.len(), |range| convert::span(&Lines::new(&text), range));
            text.replace_range(span, &change.text);
        }
        let used = self.workspace.project.used_paths();
        self.workspace.edit(&path, text);
        if self.workspace.project.used_paths() == used {
            self.checker.check(&self.workspace.project, &self.open);
        } else {
            self.scan();
        }
        Some(())
    }

    /// Catches up with the disk, and has the project checked.
    fn scan(&mut self) {
        for message in self.workspace.scan() {
            let log = LogMessageParams { typ: MessageType::ERROR, message };
            // If the editor has left, the main loop ends.
            let _ = self
                .connection
                .sender
                .send(Notification::new(notification::LogMessage::METHOD.into(), log).into());
        }
        self.checker.check(&self.workspace.project, &self.open);
    }
}
