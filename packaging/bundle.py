"""Usage: bundle.py TREE PREFIX

Makes the installation in TREE independent of the conda environment PREFIX that it was built in:
copies the libraries that it needs, with their licences, and checks that the rest is glibc 2.28.
"""

from __future__ import annotations

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Any

OLDEST_GLIBC = (2, 28)
GLIBC = re.compile(r"(ld-linux-x86-64|lib(c|dl|m|pthread|resolv|rt))\.so\.\d+")
OPENED_AT_RUN_TIME = ["libopenblas.so.0"]

# Each program, and its way to the libraries. Unlike a RUNPATH, an RPATH comes before the user's
# LD_LIBRARY_PATH, and unlike that variable it is not inherited by a workload.
PROGRAMS = {"bin/soak": "$ORIGIN/../lib/soak/lib", "lib/soak/soak-worker": "$ORIGIN/lib"}

# SQLite's package has no licence file, since it needs none.
PUBLIC_DOMAIN = "blessing"


class Environment:
    """A conda environment, with the compiler's tools in it."""

    def __init__(self, prefix: Path) -> None:
        self.prefix = prefix
        records = sorted([*prefix.glob("conda-meta/*.json"), *prefix.glob("borrowed/*.json")])
        self.packages: list[dict[str, Any]] = [json.loads(path.read_text()) for path in records]

    def run(self, tool: str, *arguments: str | Path) -> str:
        name = tool if tool == "patchelf" else f"x86_64-conda-linux-gnu-{tool}"
        return subprocess.check_output([self.prefix / "bin" / name, *arguments], text=True)

    def needed(self, binary: Path) -> list[str]:
        """The libraries that a binary names, apart from glibc's."""
        names = self.run("patchelf", "--print-needed", binary).split()
        return [name for name in names if not GLIBC.fullmatch(name)]

    def package_of(self, library: str) -> dict[str, Any]:
        path = str((self.prefix / "lib" / library).resolve().relative_to(self.prefix))
        return next(package for package in self.packages if path in package["files"])


def without_prefix(binary: bytes, prefix: Path) -> bytes:
    """conda writes its prefix into libraries, as the place of their settings and plugins. On
    another machine that folder could be anyone's, so each string gets one that only root can make.
    """
    old = bytes(prefix)

    def replace(match: re.Match[bytes]) -> bytes:
        text = match[0].replace(old + b"/ssl/cacert.pem", b"/etc/ssl/cert.pem")
        text = text.replace(old, b"/nonexistent")
        if len(text) > len(match[0]):
            sys.exit(f"{prefix} is too short a path to build in.")
        return text.ljust(len(match[0]), b"\0")

    return re.sub(re.escape(old) + rb"[^\0]*", replace, binary)


def copy_libraries(tree: Path, environment: Environment) -> list[Path]:
    """Each goes under the name that it is asked for by, since a wheel cannot hold a link."""
    folder = tree / "lib/soak/lib"
    folder.mkdir()
    wanted = OPENED_AT_RUN_TIME + [n for path in PROGRAMS for n in environment.needed(tree / path)]
    while wanted:
        copy = folder / wanted.pop()
        if copy.exists():
            continue
        original = environment.prefix / "lib" / copy.name
        copy.write_bytes(without_prefix(original.read_bytes(), environment.prefix))
        environment.run("strip", "--strip-unneeded", copy)
        environment.run("patchelf", "--force-rpath", "--set-rpath", "$ORIGIN", copy)
        wanted += environment.needed(copy)
    return sorted(folder.iterdir())


def relink(tree: Path, environment: Environment) -> list[Path]:
    """Points soak's own binaries at the bundled libraries, or at none."""
    standalone = [tree / "lib/soak/soak-guard", *tree.glob("lib/soak/*.so")]
    # The worker keeps its symbols, so that --sites can name its lines.
    environment.run("strip", tree / "bin/soak", tree / "lib/soak/soak-guard")
    for path, rpath in PROGRAMS.items():
        environment.run("patchelf", "--force-rpath", "--set-rpath", rpath, tree / path)
    for binary in standalone:
        environment.run("patchelf", "--remove-rpath", binary)
        if needed := environment.needed(binary):
            sys.exit(f"{binary.name} may need nothing but glibc, and needs {', '.join(needed)}.")
    return standalone + [tree / path for path in PROGRAMS]


def check_glibc(binary: Path, environment: Environment) -> None:
    versions = environment.run("readelf", "--version-info", binary)
    for version in re.findall(r"Name: GLIBC_(\S+)", versions):
        if not version[0].isdigit() or tuple(map(int, version.split(".")))[:2] > OLDEST_GLIBC:
            sys.exit(f"{binary.name} needs GLIBC_{version}, which is too new for the packages.")


def licence_files(package: dict[str, Any], prefix: Path) -> list[Path]:
    about = Path(package["link"]["source"]) / "info"
    if not about.is_dir():
        sys.exit(f"{about} has left micromamba's cache. Remove {prefix}, and build again.")
    installed = [prefix / name for name in package["files"] if name.startswith("share/licenses/")]
    return [path for path in sorted(about.glob("licenses/**/*")) + installed if path.is_file()]


def write_licences(folder: Path, libraries: list[Path], environment: Environment) -> None:
    folder.mkdir()
    index = [
        "soak includes these libraries, in lib/soak/lib, where you may replace them. They are",
        "conda-forge's builds, stripped, and with the folder that they were installed in renamed.",
        "The source of each, with its patches, is named by conda-forge's recipe for that build.",
        "A build called deb is Debian's or Ubuntu's: `apt-get source NAME=VERSION` gets its source.",
        "GPL-3.0.txt belongs with the LGPL 3 and with GCC's runtime exception, which refer to it.",
        "",
    ]
    for library in libraries:
        package = environment.package_of(library.name)
        name, licence = package["name"], package["license"]
        texts = [path.read_bytes() for path in licence_files(package, environment.prefix)]
        if licence == PUBLIC_DOMAIN:
            texts = [b"Its authors have put this library in the public domain.\n"]
        if not texts:
            sys.exit(f"The package {name} has no licence file, so it cannot be bundled.")
        (folder / f"{name}.txt").write_bytes(b"\n\n".join(texts))
        index.append(f"{library.name}: {name} {package['version']} {package['build']}, {licence}")
    (folder / "README.txt").write_text("\n".join(index) + "\n")
    # Readline is not bundled, but comes with Lua, and its package has the text.
    readline = environment.package_of("libreadline.so")
    shutil.copyfile(licence_files(readline, environment.prefix)[0], folder / "GPL-3.0.txt")


def main(tree: Path, prefix: Path) -> None:
    environment = Environment(prefix)
    libraries = copy_libraries(tree, environment)
    for binary in relink(tree, environment) + libraries:
        check_glibc(binary, environment)
    write_licences(tree / "share/doc/soak/licenses", libraries, environment)


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]).resolve())
