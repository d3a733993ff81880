"""The console's CSS. In a narrow console, the editor wraps its lines."""

STYLE = """<style>
.airtime-console { container: console / inline-size; width: 100%; }
.airtime-console .widget-inline-hbox, .airtime-console .widget-hbox { max-width: calc(100% - 4px); }
.airtime-console .widget-inline-hbox :is(select, input) { min-width: 0; }
.airtime-console .widget-html-content { overflow-wrap: anywhere; }
.airtime-console .widget-select select { height: auto; }
.airtime-console .jupyter-widget-tab > .lm-TabBar { flex: 0 0 auto; max-height: none; }
.airtime-console .jupyter-widget-tab > .lm-TabBar > .lm-TabBar-content { flex-wrap: wrap; }
.airtime-widget.airtime-console .jupyter-widget-tab > .lm-TabBar .lm-TabBar-tab { flex: 0 0 auto; }
.airtime-console .airtime-last-step { min-height: 66px; }
.airtime-editor { max-height: 340px; overflow-y: auto; align-items: flex-start; }
.airtime-console .airtime-editor textarea, .airtime-line-numbers .muted {
  font: 13px/18px var(--jp-code-font-family); white-space: pre; padding: 4px 6px; }
.airtime-editor textarea { resize: none; overflow-y: hidden; }
.airtime-line-numbers .muted { text-align: right; margin-top: 1px; user-select: none; }
@container console (max-width: 620px) {
  .airtime-console .airtime-editor textarea { white-space: pre-wrap; overflow-y: auto;
    max-height: 330px; font-size: 12px; }
  .airtime-console .airtime-line-numbers { display: none; }
}
</style>"""
