"""Builds statblock's downloads for this platform, or joins those of all platforms. See docs/downloads.md."""

import argparse
import subprocess
from pathlib import Path, PurePosixPath
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

import crates
from platforms import PLATFORMS, Platform, this_platform
from products import PRODUCTS, ROOT, VERSION

# An engine's project is shared by a team and exported to every platform, so one copy needs all the libraries.
JOINED_PRODUCTS = ("godot", "unity")
UNIX = 3
PLAIN_MODE = 0o100644
EXECUTABLE_MODE = 0o100755

# By path in the zip: the mode and the bytes.
Entries = dict[str, tuple[int, bytes]]


def zip_name(product: str, platform: Platform | None) -> str:
    """A joined download has no platform."""
    return f"statblock-{product}-{VERSION}{'-' + platform.name if platform else ''}.zip"


def write_zip(path: Path, entries: Entries, compression: int) -> None:
    """The same entries give the same bytes, since the order and the dates are fixed."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with ZipFile(path, "w") as archive:
        for name, (mode, content) in sorted(entries.items()):
            info = ZipInfo(name)
            info.create_system = UNIX
            info.external_attr = mode << 16
            archive.writestr(info, content, compression)
    print(path)


def package(name: str, platform: Platform, profile: str, built: Path | None, out: Path) -> Path:
    """Writes one product's zip, and gives its path. Cargo builds the binaries, unless `built` has them."""
    product = PRODUCTS[name]
    binaries = {path: PurePosixPath(path).name for path in product.binaries(platform)}
    built = built or crates.build(product.crate, platform, profile, list(binaries.values()))

    entries = {}
    for path, file in binaries.items():
        entries[f"{product.folder}/{path}"] = (EXECUTABLE_MODE, (built / file).read_bytes())
    for path, source in product.other_files(platform).items():
        content = source.encode() if isinstance(source, str) else source.read_bytes()
        entries[f"{product.folder}/{path}"] = (PLAIN_MODE, content)

    download = out / zip_name(name, platform)
    # Unoptimised libraries are large, and slow to compress.
    write_zip(download, entries, ZIP_STORED if profile == "dev" else ZIP_DEFLATED)
    return download


def join(name: str, out: Path) -> Path:
    """Replaces the product's zips of all platforms with one, and gives its path."""
    parts = [out / zip_name(name, platform) for platform in PLATFORMS]
    entries: Entries = {}
    for part in parts:
        with ZipFile(part) as archive:
            for info in archive.infolist():
                entry = (info.external_attr >> 16, archive.read(info))
                if entries.setdefault(info.filename, entry) != entry:
                    raise SystemExit(
                        f"error: {info.filename} in {part} differs from another platform's. "
                        "Build them from one commit, checked out with the same line endings."
                    )
    download = out / zip_name(name, None)
    write_zip(download, entries, ZIP_DEFLATED)
    for part in parts:
        part.unlink()
    return download


def main() -> None:
    """Does what the command line says."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("products", nargs="*", metavar="PRODUCT", help=f"any of {', '.join(PRODUCTS)}; default: all")
    parser.add_argument("--profile", choices=["release", "dev"], default="release", help="Cargo's profile")
    parser.add_argument("--built", type=Path, metavar="FOLDER", help="take the binaries from here and build nothing")
    parser.add_argument("--out", type=Path, metavar="FOLDER", default=ROOT / "target/downloads", help="for the zips")
    parser.add_argument("--join", action="store_true", help="join the engines' zips of all platforms, in --out")
    arguments = parser.parse_args()

    choices = JOINED_PRODUCTS if arguments.join else tuple(PRODUCTS)
    for name in arguments.products:
        if name not in choices:
            parser.error(f"'{name}' is not one of {', '.join(choices)}")
    try:
        for name in arguments.products or choices:
            if arguments.join:
                join(name, arguments.out)
            else:
                package(name, this_platform(), arguments.profile, arguments.built, arguments.out)
    except (OSError, BadZipFile, subprocess.CalledProcessError) as error:
        raise SystemExit(f"error: {error}") from error


if __name__ == "__main__":
    main()
