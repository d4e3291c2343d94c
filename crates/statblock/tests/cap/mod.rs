//! Runs a test in a process that has little memory and time, so that a limit which comes too late fails it.

use std::env;
use std::process::Command;

const MEBIBYTES: u64 = 1024;
/// Of CPU time, which a busy machine does not use up.
const SECONDS: u64 = 60;
const INSIDE: &str = "STATBLOCK_CAPPED";

/// Put it first in a test. A test that needs more address space gives it in MiB.
macro_rules! cap {
    ($($mebibytes:expr)?) => {
        if crate::cap::has_run(std::any::type_name_of_val(&|| ()), None$(.or(Some($mebibytes)))?) {
            return;
        }
    };
}
pub(crate) use cap;

/// `closure` is the name of a type that was made in the test: `program::module::test::{{closure}}`.
pub fn has_run(closure: &str, mebibytes: Option<u64>) -> bool {
    // Other systems do not enforce a cap on memory, or have no such shell.
    if !cfg!(all(target_os = "linux", target_arch = "x86_64")) || env::var_os(INSIDE).is_some() {
        return false;
    }
    let test = closure.split_once("::").unwrap().1.trim_end_matches("::{{closure}}");
    let script =
        format!(r#"ulimit -v {} && ulimit -t {SECONDS} && exec "$@""#, mebibytes.unwrap_or(MEBIBYTES) << 10);
    let output = Command::new("sh")
        .args(["-c", &script, "sh"])
        .arg(env::current_exe().unwrap())
        .args(["--exact", test, "--include-ignored"])
        .env(INSIDE, "1")
        .output()
        .unwrap();
    let said = String::from_utf8_lossy(&output.stdout) + String::from_utf8_lossy(&output.stderr);
    assert!(
        output.status.success() && said.contains(" 1 passed"),
        "under the cap, {}:\n{said}",
        output.status
    );
    true
}
