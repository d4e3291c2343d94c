//! What an editor asks of the rules.
