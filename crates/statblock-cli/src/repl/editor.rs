//! The line editor: history, and completion by Tab.

use std::cell::RefCell;
use std::path::PathBuf;
use std::{env, fs};

use rustyline::completion::Completer;
use rustyline::error::ReadlineError;
use rustyline::history::FileHistory;
use rustyline::{CompletionType, Config, Context};

use super::state::ReplState;

const HISTORY_LINES: usize = 1000;

pub struct Editor<'a> {
    editor: rustyline::Editor<Helper<'a>, FileHistory>,
    history: Option<PathBuf>,
}

impl<'a> Editor<'a> {
    pub fn new(state: &'a RefCell<ReplState>) -> Result<Self, String> {
        let config = Config::builder().max_history_size(HISTORY_LINES).map_err(broken)?;
        let config = config.completion_type(CompletionType::List).auto_add_history(true).build();
        let mut editor = rustyline::Editor::with_config(config).map_err(broken)?;
        editor.set_helper(Some(Helper(state)));
        let history = history_file();
        // History is a convenience: the first time there is none, and a read-only home is no reason to stop.
        let _ = history.as_ref().map(|file| editor.load_history(file));
        Ok(Self { editor, history })
    }

    /// `None` at Ctrl-D. Ctrl-C gives an empty line.
    pub fn read(&mut self, prompt: &str) -> Result<Option<String>, String> {
        match self.editor.readline(prompt) {
            Ok(line) => {
                // Before the line runs, in case it takes so long that the program is stopped.
                let _ = self.history.as_ref().map(|file| self.editor.append_history(file));
                Ok(Some(line))
            }
            Err(ReadlineError::Interrupted) => Ok(Some(String::new())),
            Err(ReadlineError::Eof) => Ok(None),
            Err(error) => Err(broken(error)),
        }
    }
}

fn broken(error: ReadlineError) -> String {
    format!("error: cannot read from the terminal: {error}")
}

fn history_file() -> Option<PathBuf> {
    let state = ["XDG_STATE_HOME", "LOCALAPPDATA"].into_iter().filter_map(env::var_os).map(PathBuf::from);
    let mut state = state.chain(env::home_dir().map(|home| home.join(".local/state")));
    let folder = state.find(|folder| folder.is_absolute())?.join("statblock");
    fs::create_dir_all(&folder).ok().map(|()| folder.join("history"))
}

struct Helper<'a>(&'a RefCell<ReplState>);

impl Completer for Helper<'_> {
    type Candidate = String;

    fn complete(
        &self,
        line: &str,
        cursor: usize,
        _: &Context<'_>,
    ) -> rustyline::Result<(usize, Vec<String>)> {
        let (start, mut candidates) = self.0.borrow_mut().complete(&line[..cursor]);
        // The editor prints candidates unescaped, and a tag or a name may come from anyone's file.
        candidates.retain(|word| statblock_scenario::printable(word) == *word);
        if let [only] = &mut candidates[..]
            && only.ends_with(char::is_alphanumeric)
            && cursor == line.len()
        {
            only.push(' ');
        }
        Ok((start, candidates))
    }
}

impl rustyline::hint::Hinter for Helper<'_> {
    type Hint = String;
}

impl rustyline::highlight::Highlighter for Helper<'_> {}
impl rustyline::validate::Validator for Helper<'_> {}
impl rustyline::Helper for Helper<'_> {}
