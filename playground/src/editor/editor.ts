import { acceptCompletion, closeBrackets, closeBracketsKeymap, completionStatus } from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { bracketMatching, syntaxHighlighting } from "@codemirror/language";
import { type Diagnostic, setDiagnostics } from "@codemirror/lint";
import { searchKeymap, searchPanelOpen } from "@codemirror/search";
import { EditorState, type Extension, Prec, StateEffect, StateField, type Text } from "@codemirror/state";
import {
  Decoration,
  type DecorationSet,
  EditorView,
  highlightActiveLine,
  highlightSpecialChars,
  keymap,
  lineNumbers,
} from "@codemirror/view";
import { classHighlighter } from "@lezer/highlight";

import { find, html } from "../dom.js";
import type { Problem, Texts } from "../engine/api.js";

/** Gravest first, each with the noun that counts it. */
const SEVERITIES = [
  ["error", "error"],
  ["warning", "warning"],
  ["info", "changed result"],
] as const;

const setMark = StateEffect.define<DecorationSet>();
/** The line after which the timeline stands. */
const mark = StateField.define<DecorationSet>({
  create: () => Decoration.none,
  update: (marks, { effects, changes }) => effects.find((effect) => effect.is(setMark))?.value ?? marks.map(changes),
  provide: (field) => EditorView.decorations.from(field),
});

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
      // Above completion, which takes Escape even while it has nothing to show.
      Prec.highest(keymap.of([{ key: "Escape", run: leave }])),
      language,
      mark,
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
    const list = find(".problems", this.#root);
    const heightBefore = list.offsetHeight;
    list.replaceChildren(...problems.map((problem) => this.#item(problem)));
    // The list takes its room from the bottom of the text, where the cursor may be.
    if (this.#view.hasFocus && list.offsetHeight > heightBefore) this.#view.dispatch({ scrollIntoView: true });

    const counts = SEVERITIES.map(([severity, noun]) => {
      return { severity, noun, count: problems.filter((problem) => problem.severity === severity).length };
    });
    const gravest = counts.find(({ count }) => count > 0);
    const verdict = find(".verdict", this.#root);
    verdict.textContent = gravest ? `${gravest.count} ${gravest.noun}${gravest.count > 1 ? "s" : ""}` : "No problems";
    verdict.dataset.severity = gravest?.severity ?? "none";
  }

  /** Highlights a line, or none. */
  markLine(number: number | null): void {
    const { state, scrollDOM } = this.#view;
    const from = number === null || number > state.doc.lines ? null : state.doc.line(number).from;
    const marks = from === null ? [] : [Decoration.line({ class: "stepped" }).range(from)];
    this.#view.dispatch({ effects: setMark.of(Decoration.set(marks)) });
    // CodeMirror's own scrolling would move the page too, and on a phone take the timeline out of sight.
    if (from !== null && !this.#view.hasFocus)
      scrollDOM.scrollTop = this.#view.lineBlockAt(from).top - scrollDOM.clientHeight / 2;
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

/** Gives the keys back to the page, unless there is a list or a panel to close first. */
function leave({ state, contentDOM }: EditorView): boolean {
  if (completionStatus(state) === "active" || searchPanelOpen(state)) return false;
  contentDOM.blur();
  return true;
}

function wording({ message, help, severity }: Problem): string {
  return help && severity !== "info" ? `${message}; ${help}` : message;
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
