"""The console's own CSS. On a phone, code wraps, and a form's labels stand above its boxes."""

STYLE = """<style>
.airtime-console .widget-select select { height: auto; }
.airtime-console .jupyter-widget-tab > .lm-TabBar { flex: 0 0 auto; max-height: none; }
.airtime-console .jupyter-widget-tab > .lm-TabBar > .lm-TabBar-content { flex-wrap: wrap; }
.airtime-widget.airtime-console .jupyter-widget-tab > .lm-TabBar .lm-TabBar-tab { flex: 0 0 auto; }
.airtime-console .airtime-last-step { min-height: 66px; }
.airtime-editor { max-height: 340px; overflow-y: auto; align-items: flex-start; }
.airtime-console .airtime-editor textarea, .airtime-line-numbers .muted {
  font: 13px/18px var(--jp-code-font-family, monospace); white-space: pre; padding: 4px 6px; }
.airtime-editor textarea { resize: none; overflow-y: hidden; }
.airtime-line-numbers .muted { text-align: right; margin-top: 1px; user-select: none; }
@container (max-width: 540px) {
  .airtime-widget.airtime-console .airtime-editor textarea { white-space: pre-wrap;
    overflow-y: auto; max-height: 330px; font-size: 12px; }
  .airtime-widget.airtime-console .widget-tab > .widget-tab-contents { padding: 4px 2px; }
  .airtime-console .airtime-line-numbers { display: none; }
  .airtime-console .airtime-field { display: grid; grid-template-columns: 100%; height: auto; }
  .airtime-console .airtime-field .widget-label { width: auto !important; }
  .airtime-console .airtime-field :is(input[type=text], select) { width: 100%; min-height: 28px; }
}
</style>"""
