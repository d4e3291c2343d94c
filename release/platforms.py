"""The platforms that downloads are built for, and what each tool calls them."""

import platform
from dataclasses import dataclass


@dataclass(frozen=True)
class Platform:
    """The patterns take a crate's name. A build for several Rust targets is joined into one file."""

    name: str
    rust_targets: tuple[str, ...]
    program: str
    shared_library: str
    static_library: str
    unity_os: str
    unity_player: str
    unity_cpu: str


LINUX = Platform(
    name="linux-x86_64",
    rust_targets=("x86_64-unknown-linux-gnu",),
    program="{}",
    shared_library="lib{}.so",
    static_library="lib{}.a",
    unity_os="Linux",
    unity_player="Linux64",
    unity_cpu="x86_64",
)
WINDOWS = Platform(
    name="windows-x86_64",
    rust_targets=("x86_64-pc-windows-msvc",),
    program="{}.exe",
    shared_library="{}.dll",
    static_library="{}.lib",
    unity_os="Windows",
    unity_player="Win64",
    unity_cpu="x86_64",
)
# Universal, as Godot and Unity export games by default.
MACOS = Platform(
    name="macos-universal",
    rust_targets=("aarch64-apple-darwin", "x86_64-apple-darwin"),
    program="{}",
    shared_library="lib{}.dylib",
    static_library="lib{}.a",
    unity_os="OSX",
    unity_player="OSXUniversal",
    unity_cpu="AnyCPU",
)
PLATFORMS = (LINUX, WINDOWS, MACOS)


def this_platform() -> Platform:
    """The platform that this script runs on."""
    match platform.system(), platform.machine():
        case "Linux", "x86_64":
            return LINUX
        case "Windows", "AMD64":
            return WINDOWS
        case "Darwin", _:
            return MACOS
        case system, machine:
            known = ", ".join(each.name for each in PLATFORMS)
            raise SystemExit(f"error: there are no downloads for {system} on {machine}, only for {known}")
