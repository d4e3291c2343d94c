//! What an ability or an effect would cost and do.
