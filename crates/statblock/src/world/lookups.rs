//! Finding an instance or a hold by its handle.
