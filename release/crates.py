"""Builds a crate with Cargo, and collects the licences of what is compiled into it."""

import json
import subprocess
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from platforms import MACOS, PLATFORMS, WINDOWS, Platform

LICENCE_FILES = ("licen", "copying", "copyright", "notice", "unlicense")
MPL_NOTICE = (
    "This code is under the Mozilla Public License 2.0, whose text is at https://mozilla.org/MPL/2.0/.\n"
    "It is used unchanged, and its source is at the address in the list above."
)


@dataclass(frozen=True)
class Crate:
    """A package of a Cargo workspace."""

    name: str
    workspace: Path
    # With a static C runtime, Windows needs no Visual C++ redistributable. A static library must use its game's.
    static_runtime: bool

    def cargo(self, *arguments: str) -> str:
        """Runs Cargo in the workspace, and gives its standard output."""
        command = ["cargo", *arguments, "--locked"]
        return subprocess.check_output(command, cwd=self.workspace, encoding="utf-8")


@cache
def metadata(crate: Crate) -> Any:
    """What Cargo knows of the crate's workspace, and of its dependencies on any of the platforms."""
    filters = [f"--filter-platform={target}" for each in PLATFORMS for target in each.rust_targets]
    return json.loads(crate.cargo("metadata", "--format-version=1", *filters))


def build(crate: Crate, platform: Platform, profile: str, files: list[str]) -> Path:
    """Gives the folder that then has the files."""
    target_dir = Path(metadata(crate)["target_directory"])
    profile_dir = "debug" if profile == "dev" else profile
    command = ["build", f"--package={crate.name}", f"--profile={profile}"]
    if platform == WINDOWS and crate.static_runtime:
        command.append(f"--config=target.{WINDOWS.rust_targets[0]}.rustflags=['-Ctarget-feature=+crt-static']")
    if platform != MACOS:
        crate.cargo(*command)
        return target_dir / profile_dir

    crate.cargo(*command, *(f"--target={target}" for target in platform.rust_targets))
    joined = target_dir / platform.name / profile_dir
    joined.mkdir(parents=True, exist_ok=True)
    for file in files:
        parts = [target_dir / target / profile_dir / file for target in platform.rust_targets]
        subprocess.check_call(["lipo", "-create", *parts, "-output", joined / file])
        if file.endswith(".dylib"):
            # The linker names a library by its path on the machine that built it. Renaming voids the signature.
            subprocess.check_call(["install_name_tool", "-id", f"@rpath/{file}", joined / file])
            subprocess.check_call(["codesign", "--force", "--sign", "-", joined / file])
    return joined


@cache
def third_party_notices(crate: Crate) -> str:
    """The notices for all platforms at once, so that downloads can be joined."""
    targets = [f"--target={target}" for each in PLATFORMS for target in each.rust_targets]
    tree = crate.cargo("tree", f"--package={crate.name}", "--edges=normal,no-proc-macro", "--prefix=none", *targets)
    used = {tuple(line.split()[:2]) for line in tree.splitlines()}

    rows = []
    users_of_text: dict[str, list[str]] = {}
    for package in sorted(metadata(crate)["packages"], key=lambda each: (each["name"], each["version"])):
        if package["source"] is None or (package["name"], "v" + package["version"]) not in used:
            continue
        title = f"{package['name']} {package['version']}"
        rows.append(f"{title}: {package['license']}, {package['repository'] or package['homepage']}")
        for text in licence_texts(package):
            users_of_text.setdefault(text, []).append(title)

    opening = "statblock is under MIT or Apache-2.0, as is Rust's standard library. It also contains these crates:"
    sections = [f"==== {', '.join(users)}\n\n{text}" for text, users in users_of_text.items()]
    return "\n\n".join([opening, "\n".join(rows), *sections]) + "\n"


def licence_texts(package: Any) -> list[str]:
    """The licence files that the package comes with."""
    files = sorted(Path(package["manifest_path"]).parent.iterdir(), key=lambda file: file.name)
    licences = [file for file in files if file.is_file() and file.name.lower().startswith(LICENCE_FILES)]
    texts = [file.read_text(encoding="utf-8", errors="replace").strip() for file in licences]
    return [MPL_NOTICE, *texts] if package["license"] == "MPL-2.0" else texts
