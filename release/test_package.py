"""Packs every product for every platform around stand-ins for the binaries. .ci/downloads tries real ones."""

import configparser
import json
import re
from pathlib import Path, PurePosixPath
from zipfile import ZipFile

import pytest
import yaml

from package import JOINED_PRODUCTS, join, package
from platforms import LINUX, MACOS, PLATFORMS, WINDOWS, Platform
from products import PRODUCTS, VERSION

# What Cargo calls its files.
BUILT = {
    LINUX: ["statblock", "libstatblock_ffi.so", "libstatblock_ffi.a", "libstatblock_godot.so"],
    WINDOWS: [
        "statblock.exe",
        "statblock_ffi.dll",
        "statblock_ffi.dll.lib",
        "statblock_ffi.lib",
        "statblock_godot.dll",
    ],
    MACOS: ["statblock", "libstatblock_ffi.dylib", "libstatblock_ffi.a", "libstatblock_godot.dylib"],
}


def pack(product: str, platform: Platform, out: Path) -> Path:
    built = out / platform.name
    built.mkdir(exist_ok=True)
    for file in BUILT[platform]:
        (built / file).write_text(platform.name)
    return package(product, platform, "release", built, out)


def read(product: str, download: Path) -> dict[str, bytes]:
    with ZipFile(download) as archive:
        folder = PRODUCTS[product].folder
        return {str(PurePosixPath(name).relative_to(folder)): archive.read(name) for name in archive.namelist()}


def read_joined(product: str, out: Path) -> dict[str, bytes]:
    for platform in PLATFORMS:
        pack(product, platform, out)
    return read(product, join(product, out))


@pytest.mark.parametrize("platform", PLATFORMS, ids=lambda platform: platform.name)
@pytest.mark.parametrize("product", PRODUCTS)
def test_a_download_has_its_binary_and_the_licences(product: str, platform: Platform, tmp_path: Path) -> None:
    files = read(product, pack(product, platform, tmp_path))
    assert platform.name.encode() in files.values()
    assert b"Permission is hereby granted" in files["LICENSE-MIT.txt"]
    assert b"Apache License" in files["LICENSE-APACHE.txt"]
    notices = files["THIRD-PARTY.txt"].decode()
    assert re.search(r"^libm [\d.]+: MIT, https://", notices, re.MULTILINE)
    assert re.search(r"^==== .*\blibm ", notices, re.MULTILINE)
    assert not re.search(r"^(bevy|statblock-)|: None|None$", notices, re.MULTILINE)


def test_the_addon_says_where_the_source_of_gdext_is(tmp_path: Path) -> None:
    notices = read("godot", pack("godot", LINUX, tmp_path))["THIRD-PARTY.txt"].decode()
    assert re.search(r"^godot [\d.]+: MPL-2.0, https://github.com/godot-rust/gdext$", notices, re.MULTILINE)
    assert "Mozilla Public License 2.0" in notices


def test_the_joined_addon_has_exactly_the_libraries_that_godot_looks_for(tmp_path: Path) -> None:
    files = read_joined("godot", tmp_path)
    extension = configparser.ConfigParser()
    extension.read_string(files["statblock.gdextension"].decode())
    wanted = set()
    for features, quoted in extension["libraries"].items():
        path = json.loads(quoted).removeprefix("res://addons/statblock/")
        assert files[path].decode().startswith(features.split(".")[0])
        wanted.add(path)
    assert wanted == {path for path in files if path.startswith("bin/")}
    assert f'version="{VERSION}"' in files["plugin.cfg"].decode()


def test_everything_in_the_unity_package_has_a_meta_with_a_guid_of_its_own(tmp_path: Path) -> None:
    files = read_joined("unity", tmp_path)
    metas = {path.removesuffix(".meta"): yaml.safe_load(files[path]) for path in files if path.endswith(".meta")}
    assets = {path for path in files if not path.endswith(".meta")}
    folders = {str(folder) for path in assets for folder in PurePosixPath(path).parents} - {"."}
    assert set(metas) == assets | folders
    assert {path for path, meta in metas.items() if meta.get("folderAsset")} == folders
    guids = {re.findall(rb"^guid: ([0-9a-f]{32})$", files[f"{path}.meta"], re.MULTILINE)[0] for path in metas}
    assert len(guids) == len(metas)
    # Users' assembly definitions refer to this GUID.
    assert metas["Runtime/Statblock.asmdef"]["guid"] == "58d86bdbfab25e699821240e0b43a1aa"

    manifest = json.loads(files["package.json"])
    assert (manifest["name"], manifest["version"]) == (PRODUCTS["unity"].folder, VERSION)
    assert json.loads(files["Runtime/Statblock.asmdef"])["allowUnsafeCode"]
    assert {PurePosixPath(path).suffix for path in assets if path.startswith("Runtime/")} == {".cs", ".asmdef"}


@pytest.mark.parametrize(
    ("library", "editor", "player"),
    [
        ("linux-x86_64/libstatblock_ffi.so", "Linux", "Linux64"),
        ("windows-x86_64/statblock_ffi.dll", "Windows", "Win64"),
        ("macos-universal/libstatblock_ffi.dylib", "OSX", "OSXUniversal"),
    ],
)
def test_a_unity_library_is_for_its_platform_alone(library: str, editor: str, player: str, tmp_path: Path) -> None:
    meta = yaml.safe_load(read_joined("unity", tmp_path)[f"Plugins/{library}.meta"])
    enabled = [row for row in meta["PluginImporter"]["platformData"] if row["second"]["enabled"]]
    assert [row["first"] for row in enabled] == [{"Editor": "Editor"}, {"Standalone": player}]
    assert enabled[0]["second"]["settings"]["OS"] == editor


@pytest.mark.parametrize("product", JOINED_PRODUCTS)
def test_joining_leaves_one_zip(product: str, tmp_path: Path) -> None:
    read_joined(product, tmp_path)
    assert [file.name for file in tmp_path.glob("*.zip")] == [f"statblock-{product}-{VERSION}.zip"]


def test_a_failed_join_names_the_cause_and_keeps_the_parts(tmp_path: Path) -> None:
    parts = [pack("unity", platform, tmp_path) for platform in (LINUX, WINDOWS)]
    with pytest.raises(FileNotFoundError, match="macos-universal"):
        join("unity", tmp_path)

    parts.append(tmp_path / f"statblock-unity-{VERSION}-macos-universal.zip")
    with ZipFile(parts[-1], "w") as archive:
        archive.writestr(f"{PRODUCTS['unity'].folder}/package.json", "{}")
    with pytest.raises(SystemExit, match=r"package\.json in .*macos-universal\.zip differs"):
        join("unity", tmp_path)
    assert set(tmp_path.glob("*.zip")) == set(parts)
