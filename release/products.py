"""What each download holds."""

import tomllib
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path

import unity
from crates import Crate, third_party_notices
from platforms import WINDOWS, Platform

ROOT = Path(__file__).resolve().parent.parent
VERSION: str = tomllib.loads((ROOT / "Cargo.toml").read_text(encoding="utf-8"))["workspace"]["package"]["version"]

# By path in the download: a file of the checkout, or a text.
Files = Mapping[str, Path | str]


@dataclass(frozen=True)
class Product:
    """A download, whose files all lie in one folder of its zip."""

    folder: str
    crate: Crate
    # The paths in the download of what Cargo builds. Each ends with the name that Cargo gives the file.
    binaries: Callable[[Platform], list[str]]
    other_files: Callable[[Platform], Files]


def tree(folder: Path, prefix: str = "") -> dict[str, Path]:
    """The files in a folder and below, without hidden ones and what a build has left in `bin` or `obj`."""
    files = {}
    for file in folder.rglob("*"):
        path = file.relative_to(folder)
        if file.is_file() and not file.name.startswith(".") and path.parts[0] not in ("bin", "obj"):
            files[prefix + path.as_posix()] = file
    return files


def licences(crate: Crate) -> Files:
    """The project's licences, and those of the crate's dependencies."""
    return {
        "LICENSE-MIT.txt": ROOT / "LICENSE-MIT",
        "LICENSE-APACHE.txt": ROOT / "LICENSE-APACHE",
        "THIRD-PARTY.txt": third_party_notices(crate),
    }


EXTENSION = Crate("statblock-godot", ROOT / "bindings/godot", static_runtime=True)
PROGRAM = Crate("statblock-cli", ROOT, static_runtime=True)
C_LIBRARY = Crate("statblock-ffi", ROOT, static_runtime=False)


def godot_binaries(platform: Platform) -> list[str]:
    """Where statblock.gdextension looks."""
    return ["bin/" + platform.shared_library.format("statblock_godot")]


def godot_files(_: Platform) -> Files:
    """The add-on's folder."""
    return {**tree(ROOT / "bindings/godot/addons/statblock"), **licences(EXTENSION)}


def c_binaries(platform: Platform) -> list[str]:
    """Laid out as CMake installs them."""
    shared = platform.shared_library.format("statblock_ffi")
    static = platform.static_library.format("statblock_ffi")
    if platform == WINDOWS:
        return [f"bin/{shared}", f"lib/{shared}.lib", f"lib/{static}"]
    return [f"lib/{shared}", f"lib/{static}"]


def c_files(_: Platform) -> Files:
    """The headers of C and C++."""
    c_headers = tree(ROOT / "crates/statblock-ffi/include", "include/")
    cpp_headers = tree(ROOT / "bindings/cpp/include", "include/")
    return {**c_headers, **cpp_headers, **licences(C_LIBRARY)}


def unity_library(platform: Platform) -> str:
    """Each platform has a folder, so that packages can be joined."""
    return f"Plugins/{platform.name}/" + platform.shared_library.format("statblock_ffi")


def unity_files(platform: Platform) -> Files:
    """The C# sources with their assembly definition, and what makes them a package."""
    sources = tree(ROOT / "bindings/csharp/Statblock", "Runtime/")
    del sources["Runtime/Statblock.csproj"]
    files = {"package.json": unity.manifest(VERSION), **sources, **licences(C_LIBRARY)}
    library = unity_library(platform)
    return {**files, **unity.meta_files([*files, library], library, platform)}


PRODUCTS = {
    "godot": Product("addons/statblock", EXTENSION, godot_binaries, godot_files),
    "program": Product("statblock", PROGRAM, lambda on: [on.program.format("statblock")], lambda _: licences(PROGRAM)),
    "c": Product("statblock", C_LIBRARY, c_binaries, c_files),
    "unity": Product(unity.PACKAGE, C_LIBRARY, lambda on: [unity_library(on)], unity_files),
}
