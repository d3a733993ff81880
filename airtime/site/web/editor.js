/** CodeMirror, in the place of a cell's static code. Tab leaves it, as it leaves any other box. */

import { defaultKeymap, history, historyKeymap, isolateHistory } from "@codemirror/commands";
import { pythonLanguage } from "@codemirror/lang-python";
import { HighlightStyle, indentUnit, syntaxHighlighting } from "@codemirror/language";
import { EditorState } from "@codemirror/state";
import { EditorView, keymap } from "@codemirror/view";
import { tags } from "@lezer/highlight";

// The classes that the build gives to the same words.
const COLOURS = HighlightStyle.define([
  { tag: tags.keyword, class: "k" },
  { tag: [tags.bool, tags.null], class: "kc" },
  { tag: tags.string, class: "s" },
  { tag: tags.comment, class: "c" },
  { tag: tags.number, class: "mi" },
]);

// It wraps where the static code does, so it has the same height.
const PLAIN = EditorView.theme({
  "&.cm-focused": { outline: "none" },
  ".cm-scroller": { font: "inherit", overflow: "visible" },
  ".cm-content, .cm-line": { padding: "0" },
  ".cm-content.cm-lineWrapping": {
    whiteSpace: "pre-wrap",
    wordBreak: "normal",
    caretColor: "currentColor",
  },
});

export class Editor {
  /**
   * @param {HTMLElement} parent
   * @param {string} text
   * @param {{label: string, onChange: (text: string) => void, onRun: () => void}} options
   */
  constructor(parent, text, { label, onChange, onRun }) {
    const run = () => {
      onRun();
      return true;
    };
    this.extensions = [
      keymap.of([
        { key: "Shift-Enter", run },
        { key: "Mod-Enter", run },
      ]),
      keymap.of([...defaultKeymap, ...historyKeymap]),
      history(),
      pythonLanguage,
      indentUnit.of("    "),
      syntaxHighlighting(COLOURS),
      EditorView.lineWrapping,
      EditorView.contentAttributes.of({ "aria-label": label, tabindex: "0" }),
      EditorView.updateListener.of(({ docChanged, state }) => {
        if (docChanged) onChange(state.doc.toString());
      }),
      PLAIN,
    ];
    this.view = new EditorView({ parent, doc: text, extensions: this.extensions });
  }

  /**
   * Undo brings back what was there.
   * @param {string} text
   */
  replace(text) {
    const changes = { from: 0, to: this.view.state.doc.length, insert: text };
    this.view.dispatch({ changes, annotations: isolateHistory.of("full") });
  }

  /**
   * With nothing to undo, since what was there is another learner's.
   * @param {string} text
   */
  open(text) {
    this.view.setState(EditorState.create({ doc: text, extensions: this.extensions }));
  }

  /** @param {{x: number, y: number}} [point] */
  focus(point) {
    if (point) this.view.dispatch({ selection: { anchor: this.view.posAtCoords(point, false) } });
    this.view.focus();
  }
}
