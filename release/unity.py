"""The files that make a folder a package of Unity."""

import json
import uuid
from collections.abc import Iterable
from pathlib import PurePosixPath

from platforms import Platform

PACKAGE = "org.statblock.statblock"
# Users' projects refer to files by GUID, so neither this nor the way that a GUID is made from it may ever change.
GUID_NAMESPACE = uuid.UUID("6b0f4c1e-52a7-4d39-9c84-e31d7a05b6f2")
IMPORTERS = {
    ".asmdef": "AssemblyDefinitionImporter",
    ".cs": "MonoImporter",
    ".json": "PackageManifestImporter",
    ".txt": "TextScriptImporter",
}
PLUGIN_IMPORTER = """\
PluginImporter:
  externalObjects: {{}}
  serializedVersion: 2
  isPreloaded: 0
  isOverridable: 0
  platformData:
  - first:
      Any:
    second:
      enabled: 0
      settings: {{}}
  - first:
      Editor: Editor
    second:
      enabled: 1
      settings:
        CPU: {0.unity_cpu}
        DefaultValueInitialized: true
        OS: {0.unity_os}
  - first:
      Standalone: {0.unity_player}
    second:
      enabled: 1
      settings:
        CPU: {0.unity_cpu}
"""


def manifest(version: str) -> str:
    """The text of package.json."""
    fields = {
        "name": PACKAGE,
        "version": version,
        "displayName": "statblock",
        "description": "Stats, status effects, vitals and abilities for games, written as data.",
        # The first with C# 9 and .NET Standard 2.1.
        "unity": "2021.2",
        "license": "MIT OR Apache-2.0",
    }
    return json.dumps(fields, indent=2) + "\n"


def meta_files(paths: Iterable[str], library: str, platform: Platform) -> dict[str, str]:
    """A .meta for each of these files and their folders. Unity ignores whatever in a package has none."""
    importers = {}
    for path in map(PurePosixPath, paths):
        importers[str(path)] = plain_importer(IMPORTERS.get(path.suffix, "DefaultImporter"))
        for folder in path.parents[:-1]:
            importers[str(folder)] = "folderAsset: yes\n" + plain_importer("DefaultImporter")
    importers[library] = PLUGIN_IMPORTER.format(platform)
    return {
        f"{path}.meta": f"fileFormatVersion: 2\nguid: {uuid.uuid5(GUID_NAMESPACE, path).hex}\n{importer}"
        for path, importer in importers.items()
    }


def plain_importer(name: str) -> str:
    """An importer with its default settings."""
    return f"{name}:\n  externalObjects: {{}}\n"
