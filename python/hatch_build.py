"""Puts the binary in the wheel, and tags that for its platform.

PLICA_RELEASE may name an unpacked archive of scripts/release.sh. Without it, Go builds one for this machine.
"""

import os
import subprocess
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

VERSION = os.environ.get("PLICA_VERSION", "0.0.0.dev0")

# The binary is static, so any C library will do.
TAGS = {
    "linux-amd64": "manylinux_2_17_x86_64.musllinux_1_1_x86_64",
    "linux-arm64": "manylinux_2_17_aarch64.musllinux_1_1_aarch64",
    "darwin-amd64": "macosx_12_0_x86_64",
    "darwin-arm64": "macosx_12_0_arm64",
    "windows-amd64": "win_amd64",
    "windows-arm64": "win_arm64",
}


class BinaryHook(BuildHookInterface):  # type: ignore[type-arg]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        self.scratch = tempfile.TemporaryDirectory()
        if "PLICA_RELEASE" in os.environ:
            folder = Path(os.environ["PLICA_RELEASE"])
            platform = "-".join(folder.name.split("-")[-2:])
        else:
            folder = Path(self.scratch.name)
            platform = self.build_binary(folder)
        for file in [*folder.glob("plica*"), *folder.glob("*LICENSE*")]:
            build_data["force_include"][str(file)] = f"plica/bin/{file.name}"
        build_data["tag"] = f"py3-none-{TAGS[platform]}"
        build_data["pure_python"] = False

    def build_binary(self, folder: Path) -> str:
        """Returns the platform that it is for."""
        command = ["go", "build", "-trimpath", "-ldflags=-s -w", "-o", f"{folder}{os.sep}", "./cmd/plica"]
        subprocess.run(command, cwd=Path(self.root).parent, env={**os.environ, "CGO_ENABLED": "0"}, check=True)
        return "-".join(subprocess.check_output(["go", "env", "GOOS", "GOARCH"], text=True).split())

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self.scratch.cleanup()
