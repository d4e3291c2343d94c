// Ties the address, the editors, the timeline and the gym together.

import { StreamLanguage } from "@codemirror/language";
import { toml } from "@codemirror/legacy-modes/mode/toml";
import type { Extension } from "@codemirror/state";

import { find } from "./dom.js";
import { caseFile, download } from "./download.js";
import { keepDraft, reloadedDraft } from "./draft.js";
import { completion } from "./editor/completion.js";
import { Editor } from "./editor/editor.js";
import { scenarioLanguage } from "./editor/scenario.js";
import type { Checked, Engine, Problem, Texts } from "./engine/api.js";
import { findExample, FIRST, menuGroups, contentsOf } from "./examples.js";
import { Gym } from "./gym/gym.js";
import { NAMES } from "./gym/room.js";
import { decode, encode, isEncoded, type EditorContents, type View } from "./link.js";
import { manualAddress } from "./manual.js";
import { messageOf, Thread, TooSlow } from "./thread.js";
import { Timeline } from "./timeline/timeline.js";

const TYPING_PAUSE_MILLISECONDS = 150;
const CHECK_PATIENCE_SECONDS = 10;

// Apart from the timeline's, so that errors and completions arrive while a long scenario runs.
const checker = new Thread<Engine>("engine-worker.js", CHECK_PATIENCE_SECONDS);
const menu = find<HTMLSelectElement>("#examples");
const timeline = new Timeline((line) => editors.scenario.markLine(line));
const gym = new Gym();

let sheet = contentsOf(FIRST);
/** Counts changes, so that the answers to earlier ones are dropped. */
let revision = 0;
let pause = 0;

const editors = {
  rules: createEditor("rules", StreamLanguage.define(toml)),
  scenario: createEditor("scenario", scenarioLanguage),
};

function createEditor(editor: keyof Texts, language: Extension): Editor {
  const other = editor === "rules" ? "scenario" : "rules";
  const complete = completion((before, after) =>
    checker.call("complete", { editor, before, after, other: sheet[other] }),
  );
  return new Editor(editor, [language, complete], (text) => edit({ [editor]: text }));
}

function edit(change: Partial<EditorContents>): void {
  sheet = { ...sheet, ...change };
  keepDraft(isEdited() ? sheet : null);
  revision++;
  document.body.ariaBusy = "true";
  clearTimeout(pause);
  pause = setTimeout(() => {
    notify("");
    void writeAddress();
    void refresh();
  }, TYPING_PAUSE_MILLISECONDS);
}

async function refresh(): Promise<void> {
  const [mine, { rules, scenario, view }] = [++revision, sheet];
  find("#reset").hidden = !isEdited();
  document.body.ariaBusy = "true";
  try {
    const checked = await check({ rules, scenario });
    if (mine !== revision) return;
    showProblems(checked.problems);
    gym.setRules(checked.toml);
    if (checked.problems.some((problem) => problem.severity === "error")) {
      timeline.outdate("Waiting for the errors to be fixed.");
    } else if (view === "timeline") {
      const failures = await timeline.play({ rules, scenario });
      if (failures && mine === revision) showProblems([...checked.problems, ...failures]);
    }
  } catch (error) {
    find("#gym-loading").hidden = true;
    notify(
      error instanceof TooSlow
        ? "These rules take too long to load."
        : `The rules could not be checked: ${messageOf(error)}`,
    );
  } finally {
    if (mine === revision) {
      document.body.ariaBusy = "false";
      find("#timeline-loading").hidden = true;
    }
  }
}

function check(texts: Texts): Promise<Checked> {
  return checker.call("check", { ...texts, used: Object.values(NAMES) });
}

/** Rules that build on a pack do not load alone, so the download has the pack merged in. */
async function downloadRules(): Promise<void> {
  const { rules, scenario } = sheet;
  try {
    const { toml, usesPacks } = await check({ rules, scenario });
    if (toml === null) notify("The rules have errors, so a download would not load. Fix the errors first.");
    else download("rules.toml", usesPacks ? toml : rules);
  } catch (error) {
    notify(`The rules could not be checked: ${messageOf(error)}`);
  }
}

function showProblems(problems: Problem[]): void {
  for (const editor of Object.values(editors)) editor.showProblems(problems);
}

function isEdited(): boolean {
  const example = findExample(sheet.example);
  return sheet.rules !== example?.rules || sheet.scenario !== example.scenario;
}

/** The address always holds the edits, so a reload keeps them and Back returns to them. */
async function writeAddress(): Promise<boolean> {
  const written = sheet;
  const isPlain = !isEdited() && sheet.view === contentsOf(findExample(sheet.example) ?? FIRST).view;
  try {
    const hash = isPlain ? sheet.example : await encode(sheet);
    if (written === sheet) history.replaceState(null, "", `#${hash}`);
    return true;
  } catch (error) {
    notify(messageOf(error));
    return false;
  }
}

async function readAddress(): Promise<void> {
  const hash = location.hash.slice(1);
  clearTimeout(pause);
  try {
    const example = findExample(hash || FIRST.id);
    if (!example && !isEncoded(hash)) throw new Error("This link names no example that the playground has.");
    const found = example ? contentsOf(example) : await decode(hash);
    if (hash === location.hash.slice(1)) open(found);
  } catch (error) {
    open(contentsOf(FIRST));
    notify(`${messageOf(error)} Here is the gym instead.`);
  }
}

function open(opened: EditorContents): void {
  sheet = opened;
  menu.value = (findExample(sheet.example) ?? FIRST).id;
  editors.rules.open(sheet.rules);
  editors.scenario.open(sheet.scenario);
  timeline.introduce(findExample(sheet.example));
  gym.forget();
  notify("");
  show(sheet.view);
}

async function goTo(id: string): Promise<void> {
  await writeAddress();
  history.pushState(null, "", `#${id}`);
  await readAddress();
}

function show(view: View): void {
  sheet = { ...sheet, view };
  keepDraft(isEdited() ? sheet : null);
  document.body.dataset.view = view;
  for (const each of ["gym", "timeline"]) find(`#show-${each}`).ariaPressed = String(each === view);
  gym.setVisible(view === "gym");
  if (view === "gym") timeline.outdate("");
  void refresh();
}

function notify(text: string): void {
  find("#notice").textContent = text;
  find("#notice").hidden = text === "";
}

async function share(button: HTMLElement): Promise<void> {
  if (!(await writeAddress())) return;
  try {
    await navigator.clipboard.writeText(location.href);
    button.textContent = "Copied";
    setTimeout(() => (button.textContent = "Copy link"), 2000);
  } catch {
    notify("The browser would not copy it. The address of this page carries your edits: copy it from the address bar.");
  }
}

menu.append(...menuGroups());
menu.addEventListener("change", () => void goTo(menu.value));
menu.addEventListener("keydown", ({ key }) => key === "Escape" && menu.blur());
find("#download-rules").addEventListener("click", () => void downloadRules());
find("#download-scenario").addEventListener("click", () => download("scenario.md", caseFile(sheet)));
find("#reset").addEventListener("click", () => void goTo(menu.value));
find("#gym-halt button").addEventListener("click", () => void goTo(FIRST.id));
find("#share").addEventListener("click", () => void share(find("#share")));
for (const view of ["gym", "timeline"] as const) {
  find(`#show-${view}`).addEventListener("click", () => {
    show(view);
    void writeAddress();
  });
}
addEventListener("hashchange", () => void readAddress());

const manual = manualAddress("");
if (manual) Object.assign(find("#manual"), { href: manual, hidden: false });

const draft = reloadedDraft();
if (draft) {
  open(draft);
  void writeAddress();
} else void readAddress();
