//! Text as HTML, and the page around it.

use statblock_scenario::printable;

/// The style sheet of a fragment. Every rule is under `.sb-report`.
pub const STYLE: &str = include_str!("../assets/report.css");

/// A JavaScript module whose `mount(root)` lets people scrub and click the fragments below `root`.
pub const SCRIPT: &str = include_str!("../assets/report.js");

/// One self-contained page around fragments. `title` is text and `body` is HTML.
pub fn page(title: &str, body: &str) -> String {
    format!(
        r#"<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'">
<title>{title}</title>
<style>
html {{ color-scheme: light dark; font: 15px/1.4 system-ui, sans-serif; background: light-dark(#fff, #16181d); }}
body {{ max-width: 90rem; margin: 0 auto; padding: 0.5rem clamp(0.9rem, 3vw, 2rem) 3rem; }}
h1 {{ font-size: 1.5rem; margin: 1rem 0 0.25rem; overflow-wrap: anywhere; }}
{STYLE}</style>
<h1>{title}</h1>
{body}
<script type="module">
{SCRIPT}
mount(document);
</script>
</html>
"#,
        title = escape(title)
    )
}

/// Text that stays text in an element or a quoted attribute. Control characters are spelt out.
pub fn escape(text: &str) -> String {
    let mut safe = String::with_capacity(text.len());
    for c in printable(text).chars() {
        match c {
            '&' => safe.push_str("&amp;"),
            '<' => safe.push_str("&lt;"),
            '>' => safe.push_str("&gt;"),
            '"' => safe.push_str("&quot;"),
            '\'' => safe.push_str("&#39;"),
            _ => safe.push(c),
        }
    }
    safe
}

/// A dotted name that may wrap after its dots.
pub(crate) fn breakable(name: &str) -> String {
    escape(name).replace('.', ".<wbr>")
}
