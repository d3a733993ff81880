// ipywidgets gives a box with no label only a tooltip, which a screen reader may pass over.

import { DropdownView, SelectView, TextareaView, TextView } from "@jupyter-widgets/controls";

/** @param {any} View */
const named = (View) =>
  class extends View {
    render() {
      super.render();
      const name = this.model.get("description") || this.model.get("tooltip");
      if (name) this.el.querySelector("input, select, textarea").ariaLabel = name;
    }
  };

export const NAMED = {
  DropdownView: named(DropdownView),
  SelectView: named(SelectView),
  TextareaView: named(TextareaView),
  TextView: named(TextView),
};
