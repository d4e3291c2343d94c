//! Rules on disk.

use std::fs;
use std::path::{Path, PathBuf};

use statblock::{Layer, Rules};

use super::{fingerprint, layer, only_error};

fn folder(name: &str, files: &[(&str, &[u8])]) -> PathBuf {
    let root = Path::new(env!("CARGO_TARGET_TMPDIR")).join("load").join(name);
    let _ = fs::remove_dir_all(&root);
    for (name, bytes) in files {
        let path = root.join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    }
    root
}

#[test]
fn a_folder_gives_its_toml_files_at_any_depth() {
    let root = folder(
        "depth",
        &[
            ("a.toml", b"attributes.A = 1"),
            ("deep/er/B.TOML", b"attributes.B = 'A'"),
            ("notes.txt", b"not rules"),
            (".a.toml", b"an editor's copy"),
            (".git/config.toml", b"not rules"),
        ],
    );
    assert_eq!(
        Rules::from_path(&root).unwrap().fingerprint(),
        fingerprint(&["attributes = { A = 1, B = 'A' }"])
    );
    assert_eq!(Layer::from_path(root.join("a.toml")).unwrap().files().next().unwrap().1, "attributes.A = 1");
}

#[test]
#[cfg(unix)]
fn links_lead_to_each_file_once() {
    let root = folder("links", &[("sub/a.toml", b"attributes.A = 1")]);
    std::os::unix::fs::symlink(&root, root.join("sub/up")).unwrap();
    std::os::unix::fs::symlink(root.join("sub/a.toml"), root.join("again.toml")).unwrap();
    assert_eq!(Layer::from_path(root).unwrap().files().count(), 1);
}

#[test]
fn byte_order_marks_and_windows_line_ends_are_ordinary() {
    let text = "\u{feff}[attributes]\r\n'Größe' = 1\r\n";
    let little: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let big: Vec<u8> = text.encode_utf16().flat_map(u16::to_be_bytes).collect();
    let root = folder("marks", &[("8.toml", text.as_bytes()), ("le.toml", &little), ("be.toml", &big)]);
    for name in ["8.toml", "le.toml", "be.toml"] {
        assert_eq!(
            Rules::from_path(root.join(name)).unwrap().fingerprint(),
            fingerprint(&["attributes.'Größe' = 1"])
        );
    }
    let error = only_error([layer("\u{feff}attributes.A = true\r\n")]);
    assert_eq!((error.column(), error.source_line()), (16, Some("attributes.A = true")));
}

#[test]
fn what_cannot_be_read_is_said() {
    let root = folder("unreadable", &[("latin1.toml", b"# fine\n# Gr\xf6\xdfe"), ("empty/notes.txt", b"")]);
    let first = |name: &str| Rules::from_path(root.join(name)).unwrap_err().diagnostics()[0].clone();
    let latin1 = first("latin1.toml");
    assert_eq!((latin1.message(), latin1.line(), latin1.column()), ("this file is not UTF-8 text", 2, 5));
    assert_eq!(first("empty").message(), "this folder has no rule files");
    let absent = first("absent.toml");
    assert!(absent.message().starts_with("cannot read") && absent.file().ends_with("absent.toml"));
}

#[test]
fn what_pasting_does_to_toml_is_named() {
    for (text, message) in [
        ("attributes.A =\u{a0}1", "this is a special space"),
        ("attributes.A\u{a0}= 1", "this is a special space"),
        ("attributes.A = “B”", "these quotes are curly"),
        ("```toml\nattributes.A = 1", "this is a Markdown fence"),
        ("attributes.A = 5%", "TOML has no percentages"),
        ("# old Mac\rattributes.A = 1", "this line ends in a carriage return alone"),
    ] {
        let error = only_error([layer(text)]);
        assert!(error.message().starts_with(message), "{error}");
    }
}
