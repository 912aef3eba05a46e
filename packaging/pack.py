"""Usage: pack.py TREE OUT

Packs the portable installation in TREE as an archive, a wheel and an npm package, in OUT.
This is also pip's build back end, which needs nothing but Python's own library.
"""

from __future__ import annotations

import base64
import csv
import gzip
import hashlib
import io
import json
import os
import platform
import subprocess
import sys
import tarfile
import tempfile
import time
import zipfile
from pathlib import Path
from typing import NamedTuple

HERE = Path(__file__).resolve().parent
SOURCE = HERE.parent
VERSION = (SOURCE / "base/version.h").read_text().split('"')[1]
SUMMARY = "Tells whether a program's memory grows, how fast, from which line, and what holds it"
MAX_PACKAGE_BYTES = 30_000_000
TIMESTAMP = int(os.environ.get("SOURCE_DATE_EPOCH", time.time()))
EARLIEST_ZIP_TIMESTAMP = 315532800

METADATA = f"""\
Metadata-Version: 2.1
Name: soak
Version: {VERSION}
Summary: {SUMMARY}
License: MIT
Classifier: Framework :: Pytest
Classifier: Operating System :: POSIX :: Linux
Classifier: Typing :: Typed
Requires-Python: >=3.9
"""
ENTRY_POINTS = """\
[console_scripts]
soak = soak.__main__:main

[pytest11]
soak = soak.pytest_plugin
"""


class File(NamedTuple):
    data: bytes
    mode: int = 0o644


Files = dict[str, File]


def read_tree(folder: Path, under: str) -> Files:
    return {
        f"{under}/{path.relative_to(folder)}": File(
            path.read_bytes(), 0o755 if path.stat().st_mode & 0o100 else 0o644
        )
        for path in sorted(folder.rglob("*"))
        if path.is_file() and "__pycache__" not in path.parts
    }


def write_tar(path: Path, files: Files) -> Path:
    plain = io.BytesIO()
    with tarfile.open(mode="w", fileobj=plain) as archive:
        for name, file in files.items():
            entry = tarfile.TarInfo(name)
            entry.size, entry.mode, entry.mtime = len(file.data), file.mode, TIMESTAMP
            archive.addfile(entry, io.BytesIO(file.data))
    path.write_bytes(gzip.compress(plain.getvalue(), compresslevel=6, mtime=TIMESTAMP))
    return path


def write_archive(tree: Path, out: Path) -> Path:
    name = f"soak-{VERSION}-linux-x86_64"
    return write_tar(out / f"{name}.tar.gz", read_tree(tree, name))


def write_npm_package(tree: Path, out: Path) -> Path:
    files = {**read_tree(HERE / "node", "package"), **read_tree(tree, "package")}
    manifest = json.loads(files["package/package.json"].data)
    manifest.update(version=VERSION, description=SUMMARY)
    files["package/package.json"] = File(json.dumps(manifest, indent=2).encode() + b"\n")
    files["package/LICENSE"] = File((SOURCE / "LICENSE").read_bytes())
    return write_tar(out / f"soak-{VERSION}.tgz", files)


def wheel_record(files: Files, own_name: str) -> File:
    text = io.StringIO()
    rows = csv.writer(text, lineterminator="\n")
    for name, file in files.items():
        digest = base64.urlsafe_b64encode(hashlib.sha256(file.data).digest()).rstrip(b"=")
        rows.writerow([name, f"sha256={digest.decode()}", len(file.data)])
    rows.writerow([own_name, "", ""])
    return File(text.getvalue().encode())


def write_wheel(tree: Path, out: Path, system: str) -> Path:
    tag, about = f"py3-none-{system}", f"soak-{VERSION}.dist-info"
    description = f"Wheel-Version: 1.0\nGenerator: soak\nRoot-Is-Purelib: false\nTag: {tag}\n"
    files = {
        **read_tree(HERE / "python/soak", "soak"),
        **read_tree(tree, "soak"),
        f"{about}/LICENSE": File((SOURCE / "LICENSE").read_bytes()),
        f"{about}/METADATA": File(METADATA.encode()),
        f"{about}/WHEEL": File(description.encode()),
        f"{about}/entry_points.txt": File(ENTRY_POINTS.encode()),
    }
    files[f"{about}/RECORD"] = wheel_record(files, f"{about}/RECORD")
    path = out / f"soak-{VERSION}-{tag}.whl"
    with zipfile.ZipFile(path, "w") as wheel:
        for name, file in files.items():
            entry = zipfile.ZipInfo(name, time.gmtime(max(TIMESTAMP, EARLIEST_ZIP_TIMESTAMP))[:6])
            entry.external_attr = (0o100000 | file.mode) << 16
            wheel.writestr(entry, file.data, zipfile.ZIP_DEFLATED)
    return path


def make(*arguments: str) -> bool:
    jobs = f"-j{len(os.sched_getaffinity(0))}"
    return subprocess.run(["make", "-s", jobs, "-C", SOURCE, *arguments]).returncode == 0


def build_wheel(
    wheel_directory: str, config_settings: object = None, metadata_directory: object = None
) -> str:
    """Builds for this machine, with its own compiler and libraries, and downloads nothing."""
    with tempfile.TemporaryDirectory() as folder:
        places = [f"BUILD={folder}/build", f"DESTDIR={folder}/tree", "PREFIX="]
        if not make("install", *places, f"NVCC={os.environ.get('NVCC', '')}"):
            sys.exit(
                "soak did not build. `make deps` in a clone of it installs what building needs. "
                "The wheel from `make packages` needs no compiler."
            )
        system = f"linux_{platform.machine()}"
        return write_wheel(Path(folder, "tree"), Path(wheel_directory), system).name


def build_sdist(sdist_directory: str, config_settings: object = None) -> str:
    name = f"soak-{VERSION}"
    with tempfile.TemporaryDirectory() as folder:
        if not make("dist", f"BUILD={folder}"):
            sys.exit("`make dist` failed.")
        subprocess.run(["tar", "-xzf", f"{name}.tar.gz"], cwd=folder, check=True)
        files = {**read_tree(Path(folder, name), name), f"{name}/PKG-INFO": File(METADATA.encode())}
    return write_tar(Path(sdist_directory, f"{name}.tar.gz"), files).name


def main(tree: Path, out: Path) -> None:
    out.mkdir(parents=True, exist_ok=True)
    wheel = write_wheel(tree, out, "manylinux_2_28_x86_64")
    for path in (write_archive(tree, out), wheel, write_npm_package(tree, out)):
        size = path.stat().st_size
        print(f"{path}: {size / 1e6:.1f} MB")
        if size >= MAX_PACKAGE_BYTES:
            path.unlink()
            sys.exit(f"{path.name} has to stay under {MAX_PACKAGE_BYTES / 1e6:.0f} MB.")


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
