//! `statblock lsp`, through its standard input and output.

use std::io::BufReader;
use std::process::{Child, ChildStdin, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::Duration;

use lsp_server::{Message, Notification, Request};
use serde_json::{Value, json};

use crate::Folder;

const RULES: &str = "attributes.Power = 1\r\n[effects.Burn]\r\nduration = [3, 4]\r\n";
const FILES: [(&str, &str); 3] = [
    ("rules/game.toml", RULES),
    ("rules/kits.csv", "Kit,Effects\nImp,Burn\n"),
    ("a.scenario", "use \"rules\"\nspawn hero\napply hero Burn\n"),
];

struct Editor {
    server: Child,
    input: ChildStdin,
    output: Receiver<Value>,
    root: String,
    /// Notifications that came while something else was awaited.
    unread: Vec<Value>,
}

impl Editor {
    fn start(folder: &Folder, arguments: &str) -> Self {
        let mut server =
            folder.command(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let input = server.stdin.take().unwrap();
        let mut from_server = BufReader::new(server.stdout.take().unwrap());
        let (sender, output) = mpsc::channel();
        thread::spawn(move || {
            while let Ok(Some(message)) = Message::read(&mut from_server) {
                drop(sender.send(serde_json::to_value(message).unwrap()));
            }
        });
        let path = folder.0.to_str().unwrap().replace('\\', "/").replace(' ', "%20").replace('é', "%C3%A9");
        let root = format!("file:///{}", path.trim_start_matches('/').replace(':', "%3A"));
        let mut editor = Self { server, input, output, root, unread: Vec::new() };
        let answer = editor.ask("initialize", json!({ "capabilities": {}, "rootUri": editor.root }));
        assert_eq!(answer["result"]["capabilities"]["positionEncoding"], "utf-16");
        editor.tell("initialized", json!({}));
        editor
    }

    fn uri(&self, file: &str) -> String {
        format!("{}/{file}", self.root)
    }

    fn tell(&mut self, method: &str, parameters: Value) {
        Message::from(Notification::new(method.into(), parameters)).write(&mut self.input).unwrap();
    }

    fn wait_for(&mut self, is_it: impl Fn(&Value) -> bool) -> Value {
        loop {
            if let Some(position) = self.unread.iter().position(&is_it) {
                return self.unread.remove(position);
            }
            let next = self.output.recv_timeout(Duration::from_secs(60));
            self.unread.push(next.unwrap_or_else(|error| panic!("{error} after {:?}", self.unread)));
        }
    }

    fn ask(&mut self, method: &str, parameters: Value) -> Value {
        Message::from(Request::new(1.into(), method.into(), parameters)).write(&mut self.input).unwrap();
        self.wait_for(|message| message["id"] == 1)
    }

    /// `more` has the request's other parameters.
    fn ask_at(&mut self, method: &str, file: &str, [line, character]: [u32; 2], mut more: Value) -> Value {
        more["textDocument"] = json!({ "uri": self.uri(file) });
        more["position"] = json!({ "line": line, "character": character });
        self.ask(&format!("textDocument/{method}"), more)
    }

    fn open(&mut self, file: &str, text: &str) {
        let document = json!({ "uri": self.uri(file), "languageId": "toml", "version": 1, "text": text });
        self.tell("textDocument/didOpen", json!({ "textDocument": document }));
    }

    fn edit(&mut self, file: &str, version: u32, range: Value, text: &str) {
        let document = json!({ "uri": self.uri(file), "version": version });
        let changes = json!([{ "range": range, "text": text }]);
        self.tell("textDocument/didChange", json!({ "textDocument": document, "contentChanges": changes }));
    }

    /// `version` is null for a file that is not open.
    fn diagnostics(&mut self, file: &str, version: Value) -> Value {
        let uri = self.uri(file);
        let found = self
            .wait_for(|message| message["params"]["uri"] == uri && message["params"]["version"] == version);
        found["params"]["diagnostics"].clone()
    }

    fn leave(mut self) {
        assert_eq!(self.ask("shutdown", Value::Null), json!({ "id": 1, "result": null }));
        self.tell("exit", Value::Null);
        assert!(self.server.wait().unwrap().success());
    }
}

fn range(line: u32, start: u32, end: u32) -> Value {
    json!({ "start": { "line": line, "character": start }, "end": { "line": line, "character": end } })
}

#[test]
fn diagnostics_and_completion_follow_the_typing_in_utf_16_columns() {
    let mut editor = Editor::start(&Folder::new("lsp typé", &FILES), "lsp");
    let file = "rules/new.toml";
    editor.open(file, "# New.\r\nkits.\"😀é\".effects = ['Bu']");
    let found = editor.diagnostics(file, 1.into());
    assert_eq!((&found[0]["range"], &found[0]["severity"]), (&range(1, 22, 26), &json!(1)));
    assert!(found[0]["message"].as_str().unwrap().starts_with("unknown effect `Bu`; "), "{found}");

    let items = editor.ask_at("completion", file, [1, 25], json!({}))["result"]["items"].clone();
    assert_eq!(items[0]["textEdit"], json!({ "range": range(1, 23, 25), "newText": "Burn" }));
    editor.edit(file, 2, range(1, 23, 25), "Burn");
    assert_eq!(editor.diagnostics(file, 2.into()), json!([]));
    editor.leave();
}

#[test]
fn an_edit_shows_in_the_files_that_it_breaks_until_it_is_dropped() {
    let folder = Folder::new("lsp-others", &FILES);
    let mut editor = Editor::start(&folder, "lsp");
    editor.open("rules/game.toml", RULES);
    editor.edit("rules/game.toml", 2, range(1, 9, 13), "Glow");
    assert_eq!(editor.diagnostics("rules/kits.csv", Value::Null)[0]["range"], range(1, 4, 8));
    editor.tell("textDocument/didClose", json!({ "textDocument": { "uri": editor.uri("rules/game.toml") } }));
    assert_eq!(editor.diagnostics("rules/kits.csv", Value::Null), json!([]));

    folder.write("a.scenario", "use \"rules\"\napply hero Brun");
    editor.tell("workspace/didChangeWatchedFiles", json!({ "changes": [] }));
    assert_eq!(
        editor.diagnostics("a.scenario", Value::Null)[0]["message"],
        "unknown effect `Brun`; did you mean `Burn`?"
    );
    editor.leave();
}

#[test]
fn a_name_is_followed_through_the_project() {
    let mut editor = Editor::start(&Folder::new("lsp-names", &FILES), "lsp");
    let [rules, table, scenario] = FILES.map(|(file, _)| editor.uri(file));
    let definition = json!({ "uri": rules, "range": range(1, 9, 13) });
    assert_eq!(editor.ask_at("definition", "a.scenario", [2, 12], json!({}))["result"], json!([definition]));
    let references = editor.ask_at(
        "references",
        "a.scenario",
        [2, 12],
        json!({ "context": { "includeDeclaration": false } }),
    );
    assert_eq!(
        references["result"],
        json!([{ "uri": table, "range": range(1, 4, 8) }, { "uri": scenario, "range": range(2, 11, 15) }])
    );
    let hover = editor.ask_at("hover", "rules/game.toml", [2, 1], json!({}));
    assert!(hover["result"]["contents"]["value"].as_str().unwrap().contains("rank 2: 4"), "{hover}");

    assert_eq!(
        editor.ask_at("prepareRename", "a.scenario", [2, 12], json!({}))["result"]["placeholder"],
        "Burn"
    );
    let changes =
        &editor.ask_at("rename", "a.scenario", [2, 12], json!({ "newName": "Glow" }))["result"]["changes"];
    assert_eq!(changes[&table], json!([{ "range": range(1, 4, 8), "newText": "Glow" }]));
    assert_eq!(
        changes[&rules][1],
        json!({ "range": range(2, 17, 17), "newText": "\r\n\r\n[renames.effects]\r\nBurn = \"Glow\"" })
    );
    let refusal = editor.ask_at("rename", "a.scenario", [2, 12], json!({ "newName": "" }));
    assert!(refusal["error"]["message"].as_str().unwrap().starts_with("a new name has"), "{refusal}");
    editor.leave();
}

#[test]
fn paths_give_the_layers() {
    let mut editor = Editor::start(&Folder::new("lsp-layers", &[("mod.toml", "")]), "lsp adventure mod.toml");
    editor.open("mod.toml", "items.Boots.effects = ['Hast']");
    assert_eq!(
        editor.diagnostics("mod.toml", 1.into())[0]["message"],
        "unknown effect `Hast`; did you mean `Haste`?"
    );
    editor.leave();
}

#[test]
fn odd_messages_do_not_end_the_session() {
    let mut editor = Editor::start(&Folder::new("lsp-odd", &FILES), "lsp");
    assert_eq!(editor.ask("textDocument/colour", json!({}))["error"]["code"], -32601);
    assert_eq!(editor.ask("textDocument/hover", json!({ "position": 1 }))["error"]["code"], -32602);
    editor.tell("textDocument/didOpen", json!(7));
    editor.edit("never-opened.toml", 2, range(0, 0, 0), "x");
    editor.open("b.toml", "😀");
    editor.edit("b.toml", 2, range(0, 1, 0), "x");
    editor.edit("b.toml", 3, range(u32::MAX, u32::MAX, u32::MAX), "x");
    assert_eq!(editor.ask_at("hover", "gone.toml", [0, 0], json!({}))["result"], Value::Null);
    assert_eq!(editor.ask_at("completion", "b.toml", [9, 9], json!({}))["result"]["items"], json!([]));
    editor.leave();
}

#[test]
fn the_server_ends_when_the_editor_is_gone() {
    let Editor { mut server, input, .. } = Editor::start(&Folder::new("lsp-gone", &FILES), "lsp");
    drop(input);
    assert_eq!(server.wait().unwrap().code(), Some(1));
}
