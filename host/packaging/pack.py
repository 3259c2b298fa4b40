"""Packs a built binary as a tarball, a wheel and two npm packages. Usage: pack.py BINARY RUST_TARGET OUT_DIR"""

import json
import shutil
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path
from typing import Any, NamedTuple

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent
#: The name on PyPI and npm. Plain `agent-rooms` is the name of our libraries there.
NAME = "agent-rooms-cli"


class Platform(NamedTuple):
    os: str
    cpu: str
    wheel_tags: list[str]

    @property
    def npm_name(self) -> str:
        return f"{NAME}-{self.os}-{self.cpu}"


#: The Linux binaries are static, so they suit any C library.
PLATFORMS = {
    "x86_64-unknown-linux-gnu": Platform("linux", "x64", ["manylinux2014_x86_64", "musllinux_1_1_x86_64"]),
    "aarch64-unknown-linux-gnu": Platform("linux", "arm64", ["manylinux2014_aarch64", "musllinux_1_1_aarch64"]),
    "aarch64-apple-darwin": Platform("darwin", "arm64", ["macosx_11_0_arm64"]),
    "x86_64-apple-darwin": Platform("darwin", "x64", ["macosx_10_12_x86_64"]),
    "x86_64-pc-windows-msvc": Platform("win32", "x64", ["win_amd64"]),
}


def output(*command: str | Path) -> str:
    program = shutil.which(command[0]) or sys.exit(f"{command[0]} is not installed")
    return subprocess.check_output([program, *command[1:]], cwd=ROOT, encoding="utf-8")


def crates(target: str) -> list[dict[str, Any]]:
    """Returns the metadata of our crates, and of every crate that they depend on for this target."""
    metadata = json.loads(output("cargo", "metadata", "--locked", "--format-version=1", "--filter-platform", target))
    resolved = {node["id"] for node in metadata["resolve"]["nodes"]}
    return [package for package in metadata["packages"] if package["id"] in resolved]


def notices(packages: list[dict[str, Any]]) -> str:
    """Returns the third-party licences. Each text appears once, under the names of the crates that use it."""
    users: dict[str, list[str]] = {}
    for package in filter(lambda package: package["source"], packages):
        files = sorted(filter(Path.is_file, Path(package["manifest_path"]).parent.glob("[Ll][Ii][Cc][Ee][Nn]*")))
        for text in [file.read_text("utf-8", "replace") for file in files] or [package["license"]]:
            users.setdefault(text.strip(), []).append(package["name"])
    ours = [f"{', '.join(names)}\n\n{text}\n" for text, names in users.items()]
    return "\n-----\n\n".join([*ours, (ROOT / "host/src/http/page/licenses.txt").read_text("utf-8")])


class Packer:
    def __init__(self, binary: Path, target: str, out: Path, scratch: Path) -> None:
        self.binary, self.target, self.out, self.scratch = binary, target, out, scratch
        self.platform = PLATFORMS.get(target) or sys.exit(f"the targets are {', '.join(PLATFORMS)}")
        packages = crates(target)
        crate = next(package for package in packages if package["name"] == "agent-rooms")
        self.about = {field: crate[field] for field in ("version", "description", "license")}
        self.version = self.about["version"]
        self.papers = [ROOT / "LICENSE-APACHE", ROOT / "LICENSE-MIT", scratch / "LICENSE-THIRD-PARTY"]
        self.papers[-1].write_text(notices(packages), "utf-8")

    def stage(self, directory: str, *files: Path) -> Path:
        (staged := self.scratch / directory).mkdir(parents=True, exist_ok=True)
        for file in files:
            shutil.copy(file, staged)
        return staged

    def tarball(self) -> None:
        """Packs the files with no enclosing directory, so that the unpacked binary's path contains no version."""
        with tarfile.open(
            self.out / f"agent-rooms-{self.version}-{self.target}.tar.gz", "w:gz", compresslevel=6
        ) as tar:
            for file in [self.binary, *self.papers]:
                tar.add(
                    file, file.name, filter=lambda entry: entry.replace(uid=0, gid=0, uname="", gname="", deep=False)
                )

    def wheel(self) -> None:
        """Packs the binary itself as the wheel's script, so that a hook does not have to start Python."""
        stem = f"wheel/{NAME.replace('-', '_')}-{self.version}"
        self.stage(f"{stem}.data/scripts", self.binary)
        info = self.stage(f"{stem}.dist-info/licenses", *self.papers).parent
        metadata = ["Metadata-Version: 2.4", f"Name: {NAME}", f"Version: {self.version}"]
        metadata += [f"Summary: {self.about['description']}", f"License-Expression: {self.about['license']}"]
        tags = [f"Tag: py3-none-{tag}" for tag in self.platform.wheel_tags]
        for name, lines in ("METADATA", metadata), ("WHEEL", ["Wheel-Version: 1.0", "Root-Is-Purelib: false", *tags]):
            (info / name).write_text("".join(f"{line}\n" for line in lines), "utf-8")
        output(sys.executable, "-m", "wheel", "pack", info.parent, "--dest-dir", self.out)

    def npm(self, name: str, content: Path, **fields: object) -> None:
        package = self.stage(name, content, *self.papers)
        (package / "package.json").write_text(json.dumps({"name": name, **self.about, **fields}, indent=2), "utf-8")
        output("npm", "pack", "--loglevel=warn", "--pack-destination", self.out, package)

    def all(self) -> None:
        self.tarball()
        self.wheel()
        self.npm(self.platform.npm_name, self.binary, os=[self.platform.os], cpu=[self.platform.cpu])
        self.npm(
            NAME,
            HERE / "launch.mjs",
            bin={"agent-rooms": "launch.mjs"},
            engines={"node": ">=20"},
            optionalDependencies={platform.npm_name: self.version for platform in PLATFORMS.values()},
        )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        Packer(Path(sys.argv[1]), sys.argv[2], Path(sys.argv[3]).resolve(), Path(scratch)).all()
