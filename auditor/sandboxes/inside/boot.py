"""The first code on another machine. It loads the modules that were sent with it, and writes none of them to disk."""

import os
import sys
import types

GREETING = b"\nauditor is here\n"


def boot(sources: "list[tuple[str, str]]") -> None:
    if sys.platform != "linux" or sys.hexversion < 0x03090000:
        sys.exit("auditor: it needs Linux with Python 3.9 or later")
    for name, source in sources:
        module = sys.modules[name] = types.ModuleType(name)
        exec(compile(source, name, "exec"), vars(module))
    os.write(1, GREETING)
    module.main()
    os._exit(0)
