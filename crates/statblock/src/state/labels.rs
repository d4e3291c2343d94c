//! The labels of entities. They are not journaled, since no transaction sets one.

use std::sync::Arc;

use super::{Slot, State};

impl State {
    /// Empty for an entity without a label.
    pub(crate) fn label(&self, slot: Slot) -> &str {
        self.labels.get(slot.get()).and_then(Option::as_deref).unwrap_or_default()
    }

    pub(crate) fn set_label(&mut self, slot: Slot, label: &str) {
        if label.is_empty() {
            return self.clear_label(slot);
        }
        if self.labels.len() <= slot.get() {
            self.labels.resize(slot.get() + 1, None);
        }
        self.labels[slot.get()] = Some(Arc::from(label));
    }

    #[inline]
    pub(super) fn clear_label(&mut self, slot: Slot) {
        if let Some(label) = self.labels.get_mut(slot.get()) {
            *label = None;
        }
    }
}
