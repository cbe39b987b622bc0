"""How much input the readers take. docs/replay.md lists these for users."""

from auditor.errors import InputError

MIB = 1024 * 1024
MAX_BYTES = 512 * MIB
"""Of one file or archive member, once unpacked."""
MAX_EXPANSION = 200
FREE_EXPANSION_BYTES = 32 * MIB
"""Small files may compress as well as they like."""
MAX_DEPTH = 100
"""Of the JSON that ends up in an event, so that no later walk over it runs out of stack."""
MAX_LINES = 2_000_000
MAX_DAMAGED_LINES = 1_000
_SCALARS = {str, int, float, bool, type(None)}


def check_size(size: int) -> None:
    if size > MAX_BYTES:
        raise InputError(f"larger than the limit of {MAX_BYTES // MIB} MiB. Split it into smaller files.")


def check_ratio(packed: int, unpacked: int) -> None:
    if unpacked > max(FREE_EXPANSION_BYTES, packed * MAX_EXPANSION):
        raise InputError(
            f"expands to more than {MAX_EXPANSION} times its size, which is past the limit. "
            "If you trust it, unpack it first."
        )


def check_expansion(packed: int, unpacked: int) -> None:
    check_ratio(packed, unpacked)
    check_size(unpacked)


def too_deep() -> InputError:
    return InputError(f"JSON is nested deeper than the limit of {MAX_DEPTH} levels.")


def check_depth(value: object) -> None:
    if isinstance(value, dict) and {*map(type, value.values())} <= _SCALARS:  # nearly every call's arguments
        return
    level = [value]
    for _ in range(MAX_DEPTH + 1):
        containers = [item for item in level if isinstance(item, dict | list)]
        if not containers:
            return
        level = [child for item in containers for child in (item.values() if isinstance(item, dict) else item)]
    raise too_deep()
