//! Custom holds as stored data.

use statblock::{CustomHold, Operation, Rules, SaveErrorKind, SourceKind};

use crate::scene::{RULES, empty_world};

/// What version 1 wrote for [`sword`]. The file is never written again.
const STORED: &[u8] = include_bytes!("../fixtures/v1/custom_hold.save");

fn sword(rules: &Rules) -> CustomHold {
    CustomHold::new("Sword of Dawn", SourceKind::Item)
        .effect(rules.effect("Guard").unwrap().with().magnitude(2.0).stacks(3))
        .modifier(rules.attribute("Power").unwrap(), Operation::Multiply, 1.5)
        .tag(rules.tag("Mark.Lucky").unwrap())
        .ability(rules.ability("Bolt").unwrap(), &[(rules.param("rank").unwrap(), 3.0)])
}

#[test]
fn the_stored_hold_opens_whole() {
    let world = empty_world(RULES);
    let (hold, changes) = world.load_custom_hold(STORED).unwrap();
    assert_eq!(hold, sword(world.rules()));
    assert!(changes.is_empty());
}

#[test]
fn a_hold_that_is_cut_short_is_refused() {
    let world = empty_world(RULES);
    for length in 0..STORED.len() {
        assert_eq!(world.load_custom_hold(&STORED[..length]).unwrap_err().kind(), SaveErrorKind::Truncated);
    }
}
