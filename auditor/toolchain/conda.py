"""Installs conda-forge packages without conda: `python -m auditor.toolchain.conda PREFIX SPEC [PLATFORM]`."""

import asyncio
import os
import sys
from pathlib import Path

from auditor.toolchain.cache import cache_dir


async def _install(prefix: str, spec: str, platform: str | None = None) -> None:
    import rattler

    downloads = cache_dir() / "downloads"
    # Of another machine we assume a kernel and a C library of 2018.
    assumed = {"__unix": "0", "__linux": "4.18", "__glibc": "2.28"}
    theirs = [
        rattler.GenericVirtualPackage(rattler.PackageName(name), rattler.Version(version), rattler.BuildString("0"))
        for name, version in assumed.items()
    ]
    target = rattler.Platform(platform) if platform else rattler.Platform.current()
    records = await rattler.solve(
        [os.environ.get("AUDITOR_CONDA_CHANNEL", "conda-forge")],
        [spec],
        gateway=rattler.Gateway(cache_dir=downloads / "index"),
        platforms=[target, "noarch"],
        virtual_packages=theirs if platform else rattler.VirtualPackage.detect(),
    )
    await rattler.install(records, Path(prefix), cache_dir=downloads / "packages", platform=target, show_progress=False)


if __name__ == "__main__":
    status = 0
    try:
        asyncio.run(_install(*sys.argv[1:]))
    except Exception as error:
        print(error, file=sys.stderr, flush=True)
        status = 1
    os._exit(status)  # rattler's threads need not outlive their work
