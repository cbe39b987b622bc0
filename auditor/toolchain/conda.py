"""Installs conda-forge packages without conda: `python -m auditor.toolchain.conda PREFIX SPEC...`."""

import asyncio
import os
import sys
from pathlib import Path

from auditor.toolchain.cache import cache_dir


async def _install(prefix: Path, specs: list[str]) -> None:
    import rattler

    downloads = cache_dir() / "downloads"
    records = await rattler.solve(
        [os.environ.get("AUDITOR_CONDA_CHANNEL", "conda-forge")],
        specs,
        gateway=rattler.Gateway(cache_dir=downloads / "index"),
        virtual_packages=rattler.VirtualPackage.detect(),
    )
    await rattler.install(records, prefix, cache_dir=downloads / "packages", show_progress=False)


if __name__ == "__main__":
    status = 0
    try:
        asyncio.run(_install(Path(sys.argv[1]), sys.argv[2:]))
    except Exception as error:
        print(error, file=sys.stderr, flush=True)
        status = 1
    os._exit(status)  # rattler's threads need not outlive their work
