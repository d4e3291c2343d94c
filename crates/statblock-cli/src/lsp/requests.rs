//! The answers to an editor's questions about a position.

use std::path::PathBuf;

use lsp_server::{ErrorCode, Request, Response};
use lsp_types::request::{self, Request as _};
use lsp_types::*;
use statblock_editor::{Candidate, CandidateKind, Lines, Role, Use};

use super::{Server, convert};

/// The error is for the user to read.
type Answer<T> = Result<Option<T>, String>;

/// A position in a file that the project has.
struct Cursor<'a> {
    path: PathBuf,
    lines: Lines<'a>,
    offset: usize,
}

impl Server<'_> {
    pub(super) fn answer(&mut self, request: Request) -> Response {
        match &*request.method {
            request::Completion::METHOD => respond::<request::Completion>(request, |asked| {
                Ok(self.complete(&asked.text_document_position))
            }),
            request::HoverRequest::METHOD => respond::<request::HoverRequest>(request, |asked| {
                Ok(self.hover(&asked.text_document_position_params))
            }),
            request::GotoDefinition::METHOD => respond::<request::GotoDefinition>(request, |asked| {
                Ok(self.definitions(&asked.text_document_position_params).map(Into::into))
            }),
            request::References::METHOD => respond::<request::References>(request, |asked| {
                Ok(self.references(&asked.text_document_position, asked.context.include_declaration))
            }),
            request::PrepareRenameRequest::METHOD => {
                respond::<request::PrepareRenameRequest>(request, |asked| self.prepare_rename(&asked))
            }
            request::Rename::METHOD => {
                // An edit of a file that has changed unseen would land in the wrong place.
                self.scan();
                respond::<request::Rename>(request, |asked| {
                    self.rename(&asked.text_document_position, &asked.new_name)
                })
            }
            method => Response::new_err(
                request.id,
                ErrorCode::MethodNotFound as i32,
                format!("unknown method `{method}`"),
            ),
        }
    }

    fn cursor(&self, position: &TextDocumentPositionParams) -> Option<Cursor<'_>> {
        let path = convert::path(&position.text_document.uri)?;
        let lines = Lines::new(self.workspace.project.text(&path)?);
        Some(Cursor { offset: convert::offset(&lines, position.position), path, lines })
    }

    fn complete(&self, position: &TextDocumentPositionParams) -> Option<CompletionResponse> {
        let Cursor { path, lines, offset } = self.cursor(position)?;
        let found = self.workspace.project.complete(&path, offset);
        let range = convert::range(&lines, &found.span);
        let items = found.candidates.into_iter().enumerate().map(
            |(order, Candidate { label, text, kind, detail })| {
                let is_prose = kind == CandidateKind::Key;
                let detail = Some(detail).filter(|detail| !detail.is_empty());
                CompletionItem {
                    filter_text: Some(label.clone()),
                    label,
                    kind: Some(match kind {
                        CandidateKind::Key => CompletionItemKind::PROPERTY,
                        CandidateKind::Word => CompletionItemKind::KEYWORD,
                        CandidateKind::Call => CompletionItemKind::FUNCTION,
                        CandidateKind::Name => CompletionItemKind::CONSTANT,
                    }),
                    documentation: detail
                        .clone()
                        .filter(|_| is_prose)
                        .map(|text| Documentation::MarkupContent(markdown(text))),
                    detail: detail.filter(|_| !is_prose),
                    sort_text: Some(format!("{order:04}")),
                    text_edit: Some(TextEdit::new(range, text).into()),
                    ..CompletionItem::default()
                }
            },
        );
        // The list has only what fits the word so far.
        Some(CompletionList { is_incomplete: true, items: items.collect() }.into())
    }

    fn hover(&self, position: &TextDocumentPositionParams) -> Option<Hover> {
        let Cursor { path, lines, offset } = self.cursor(position)?;
        let found = self.workspace.project.hover(&path, offset)?;
        let range = Some(convert::range(&lines, &found.span));
        Some(Hover { contents: HoverContents::Markup(markdown(found.markdown)), range })
    }

    fn definitions(&self, position: &TextDocumentPositionParams) -> Option<Vec<Location>> {
        let Cursor { path, offset, .. } = self.cursor(position)?;
        let index = self.workspace.project.index_around(&path);
        Some(self.locations(&index.definitions(&index.symbol_at(&path, offset)?.0)))
    }

    fn references(
        &self,
        position: &TextDocumentPositionParams,
        has_definitions: bool,
    ) -> Option<Vec<Location>> {
        let Cursor { path, offset, .. } = self.cursor(position)?;
        let index = self.workspace.project.index_around(&path);
        let mut uses = index.uses(&index.symbol_at(&path, offset)?.0);
        uses.retain(|found| has_definitions || found.role != Role::Defines);
        Some(self.locations(&uses))
    }

    /// A pack or a workbook has no place to jump to.
    fn locations(&self, uses: &[Use<'_>]) -> Vec<Location> {
        let project = &self.workspace.project;
        let mut locations = Vec::new();
        for of_file in uses.chunk_by(|one, next| one.path == next.path) {
            let path = of_file[0].path;
            let Some(uri) = convert::uri(path, &self.open).filter(|_| project.is_text_file(path)) else {
                continue;
            };
            let lines = Lines::new(project.text(path).unwrap_or_default());
            locations.extend(
                of_file.iter().map(|found| Location::new(uri.clone(), convert::range(&lines, &found.span))),
            );
        }
        locations
    }

    fn prepare_rename(&self, position: &TextDocumentPositionParams) -> Answer<PrepareRenameResponse> {
        let Some(Cursor { path, lines, offset }) = self.cursor(position) else { return Ok(None) };
        let index = self.workspace.project.index_around(&path);
        let Some((symbol, span)) = index.symbol_at(&path, offset) else { return Ok(None) };
        index.check_old_name(&symbol)?;
        let range = convert::range(&lines, &span);
        Ok(Some(PrepareRenameResponse::RangeWithPlaceholder { range, placeholder: symbol.name }))
    }

    fn rename(&self, position: &TextDocumentPositionParams, new: &str) -> Answer<WorkspaceEdit> {
        let project = &self.workspace.project;
        let Some(Cursor { path, offset, .. }) = self.cursor(position) else { return Ok(None) };
        let index = project.index_around(&path);
        let Some((symbol, _)) = index.symbol_at(&path, offset) else { return Ok(None) };
        let changes = index.rename(&symbol, new)?.into_iter().map(|(path, edits)| {
            let uri =
                convert::uri(&path, &self.open).ok_or_else(|| format!("{} has no URI", path.display()))?;
            let lines = Lines::new(project.text(&path).unwrap_or_default());
            let edits =
                edits.into_iter().map(|edit| TextEdit::new(convert::range(&lines, &edit.span), edit.text));
            Ok((uri, edits.collect()))
        });
        Ok(Some(WorkspaceEdit::new(changes.collect::<Result<_, String>>()?)))
    }
}

fn respond<R: request::Request>(
    request: Request,
    answer: impl FnOnce(R::Params) -> Result<R::Result, String>,
) -> Response {
    match serde_json::from_value(request.params).map(answer) {
        Ok(Ok(result)) => Response::new_ok(request.id, result),
        Ok(Err(refusal)) => Response::new_err(request.id, ErrorCode::RequestFailed as i32, refusal),
        Err(error) => Response::new_err(request.id, ErrorCode::InvalidParams as i32, error.to_string()),
    }
}

fn markdown(value: String) -> MarkupContent {
    MarkupContent { kind: MarkupKind::Markdown, value }
}
