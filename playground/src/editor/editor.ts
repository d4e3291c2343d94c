import { acceptCompletion, closeBrackets, closeBracketsKeymap } from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { bracketMatching, syntaxHighlighting } from "@codemirror/language";
import { type Diagnostic, setDiagnostics } from "@codemirror/lint";
import { searchKeymap } from "@codemirror/search";
import { EditorState, type Extension, type Text } from "@codemirror/state";
import { EditorView, highlightActiveLine, highlightSpecialChars, keymap, lineNumbers } from "@codemirror/view";
import { classHighlighter } from "@lezer/highlight";

import { find, html } from "../dom.js";
import type { Problem, Texts } from "../engine/api.js";

/** One text, with its problems underlined and listed below it. */
export class Editor {
  readonly #name: keyof Texts;
  readonly #root: HTMLElement;
  readonly #view: EditorView;
  readonly #extensions: Extension;

  constructor(name: keyof Texts, language: Extension, onEdit: (text: string) => void) {
    this.#name = name;
    this.#root = find(`#${name}`);
    this.#view = new EditorView({ parent: find(".text", this.#root) });
    this.#extensions = [
      language,
      [lineNumbers(), highlightActiveLine(), highlightSpecialChars(), syntaxHighlighting(classHighlighter)],
      [history(), bracketMatching(), closeBrackets(), EditorView.lineWrapping],
      keymap.of([
        { key: "Tab", run: acceptCompletion },
        ...closeBracketsKeymap,
        ...defaultKeymap,
        ...historyKeymap,
        ...searchKeymap,
      ]),
      EditorView.contentAttributes.of({ "aria-label": name }),
      EditorView.updateListener.of((update) => update.docChanged && onEdit(update.state.doc.toString())),
    ];
  }

  /** Starts on another text, with no history. */
  open(text: string): void {
    this.#view.setState(EditorState.create({ doc: text, extensions: this.#extensions }));
    this.#view.scrollDOM.scrollTop = 0;
  }

  /** Shows those that are its own. */
  showProblems(all: Problem[]): void {
    const problems = all.filter((problem) => problem.editor === this.#name);
    const { state } = this.#view;
    this.#view.dispatch(
      setDiagnostics(
        state,
        problems.map((problem) => locate(problem, state.doc)),
      ),
    );
    find(".problems", this.#root).replaceChildren(...problems.map((problem) => this.#item(problem)));

    const errors = problems.filter((problem) => problem.severity === "error").length;
    const [count, severity] = errors ? [errors, "error"] : [problems.length, "warning"];
    const verdict = find(".verdict", this.#root);
    verdict.textContent = count ? `${count} ${severity}${count > 1 ? "s" : ""}` : "No problems";
    verdict.dataset.severity = count ? severity : "none";
  }

  #item(problem: Problem): HTMLElement {
    const button = html("button", { type: "button" }, html("b", {}, `Line ${problem.line}`), " ", wording(problem));
    button.addEventListener("click", () => {
      const { from, to } = locate(problem, this.#view.state.doc);
      this.#view.dispatch({ selection: { anchor: from, head: to }, scrollIntoView: true });
      this.#view.focus();
    });
    return html("li", { "data-severity": problem.severity }, button);
  }
}

function wording({ message, help }: Problem): string {
  return help ? `${message}; ${help}` : message;
}

function locate(problem: Problem, doc: Text): Diagnostic {
  const line = doc.line(Math.min(Math.max(problem.line, 1), doc.lines));
  const letters = Array.from(line.text);
  const rest = letters.splice(Math.max(problem.column - 1, 0));
  // The loader gives only the start, so the mark covers the string or the word there.
  const marked =
    problem.length === null
      ? /^("[^"]*"?|[\p{L}\p{N}_.]+|.?)/u.exec(rest.join(""))?.[0]
      : rest.slice(0, problem.length).join("");
  const from = line.from + letters.join("").length;
  return { from, to: from + (marked?.length ?? 0), severity: problem.severity, message: wording(problem) };
}
