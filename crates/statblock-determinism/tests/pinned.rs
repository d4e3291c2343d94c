//! The scene on this platform. `.ci/platforms` checks the others.

use statblock::{EventKind, RemovalCause};
use statblock_determinism::play;

#[test]
fn the_scene_raises_every_kind_of_event_and_has_the_pinned_hashes() {
    let played = play(None).unwrap();
    let missing: Vec<_> = EventKind::ALL.iter().filter(|kind| !played.kinds.contains(kind)).collect();
    assert!(missing.is_empty(), "the scene lacks {missing:?}");
    assert_eq!(Vec::from_iter(played.causes.iter().copied()), RemovalCause::ALL);
    assert_eq!(
        play(Some(&played.save)).unwrap().hashes(),
        played.hashes(),
        "it plays on differently from its save"
    );
    let pinned = include_str!("../pinned-hash").trim();
    assert_eq!(played.hashes(), pinned, "if that is intended, see docs/determinism.md");
}
