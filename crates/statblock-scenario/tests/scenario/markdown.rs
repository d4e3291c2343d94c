//! Cases in Markdown pages.

use statblock_scenario::Case;

use crate::{assert_none, failures, page};

#[test]
fn sections_are_cases_and_their_blocks_add_up() {
    let text = "# Page
## Only prose
```toml
not = rules
```
## One
1. In a list:

    ~~~toml
    ## a comment, not a heading
    attributes.Armour.base = 5
    ~~~
```toml name=v2
attributes.Armour.base = 9
```
````scenario
use adventure
spawn a
````
### Still one
```toml
attributes.Luck = 2
```
```scenario
expect a.Armour == 5 and a.Luck == 2
```
Two
---
````markdown
```scenario
only shown
```
````
```scenario
spawn a
```";
    let cases = Case::parse("page.md", text);
    assert_eq!(cases.iter().map(Case::title).collect::<Vec<_>>(), ["One", "Two"]);
    assert!(cases[0].block(Some("v2")).is_some() && cases[1].block(None).is_none());
    assert_none(&failures("page.md", text));
}

#[test]
fn a_mistake_in_the_rules_has_the_line_of_the_page() {
    let found = failures("page.md", &page("attributes.Power = 1\nattributes.Luck = { bsae = 1 }", "spawn a"));
    assert!(found[0].to_string().starts_with("page.md:4:21: error:"), "{}", found[0]);
}

#[test]
fn rules_are_loaded_even_if_no_line_needs_them() {
    assert!(!failures("page.md", &page("atributes.Power = 1", ""))[0].diagnostics().is_empty());
}

#[test]
fn a_slip_in_a_fence_does_not_hide_a_case() {
    let message = |text| failures("page.md", text)[0].message().to_owned();
    assert_eq!(message("```scenaro\nspawn a\n```"), "unknown kind of block `scenaro`");
    assert_eq!(message("```scenario\nspawn a"), "this block is never closed");
    assert_eq!(message("```toml\n```scenario\nspawn a\n```"), "this block is never closed");
}
