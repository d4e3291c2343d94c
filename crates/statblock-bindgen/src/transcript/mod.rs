pub fn generate(_:&std::path::Path,_:&crate::api::Api,_:&crate::ffi::Plan)->crate::Files{vec![]}
