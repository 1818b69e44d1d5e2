"""Builds and times the Stan side: Stan Math's gradient, CmdStan's Pathfinder and compilation."""

import shutil
import subprocess
from pathlib import Path

SOURCES = Path(__file__).parent / "stan"


class Stan:
    """CmdStan from a conda-forge prefix, with its products kept in `build`."""

    def __init__(self, prefix: Path, build: Path) -> None:
        self.prefix = prefix
        self.build = build
        self.home = prefix / "bin/cmdstan"
        build.mkdir(parents=True, exist_ok=True)

    def flags(self) -> list[str]:
        """What a program on Stan Math needs, after its source file."""
        math = self.home / "stan/lib/stan_math"
        folders = [self.home / "stan/src", math, *self.home.glob("stan/lib/rapidjson*")]
        for pattern in ("eigen_*", "boost_*", "sundials_*/include"):
            folders += math.glob(f"lib/{pattern}")
        return [
            *("-std=c++17", "-w", "-D_REENTRANT", "-DBOOST_DISABLE_ASSERTS", "-DTBB_INTERFACE_NEW"),
            *(f"-I{folder}" for folder in [*folders, self.prefix / "include"]),
            *(f"-L{self.prefix}/lib", f"-Wl,-rpath,{self.prefix}/lib", "-ltbb"),
        ]

    def gradient_timer(self, name: str, tuning: list[str]) -> Path:
        program = self.build / f"{name}_gradient"
        if not program.exists():
            header = self.build / f"{name}_gradient.hpp"
            stanc: list[str | Path] = [
                self.home / "bin/stanc",
                "--O1",
                f"--o={header}",
                SOURCES / f"{name}.stan",
            ]
            subprocess.run(stanc, check=True)
            options = ["-O3", "-DNDEBUG", "-DSTAN_NO_RANGE_CHECKS", f'-DMODEL_HEADER="{header}"']
            source = SOURCES / "gradient.cpp"
            subprocess.run(
                ["c++", *options, *tuning, source, "-o", program, *self.flags()], check=True
            )
        return program

    def sampler(self, name: str) -> Path:
        """The program that CmdStan's own makefile builds."""
        program = self.build / name
        if not program.exists():
            shutil.copy(SOURCES / f"{name}.stan", self.build)
            make = ["make", "-s", "-C", str(self.home), "STANCFLAGS=--O1", str(program)]
            subprocess.run(
                ["micromamba", "run", "-p", str(self.prefix), *make],
                check=True,
                stdout=subprocess.DEVNULL,
            )
        return program
