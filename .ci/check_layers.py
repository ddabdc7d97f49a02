"""Check that each header includes no later layer, and shields its code from the caller's flags."""

import re
import sys
from pathlib import Path

LAYERS = [
    "config.hpp",
    "detail/compat/",
    "detail/backend/",
    "core/",
    "reducers/",
    "ops/",
    "metrics/",
    "detail/primitives/",
    "detail/map/",
    "detail/reduce/",
    "detail/cells/",
    "detail/pairs/",
    "detail/products/",
    "detail/search/",
    "detail/filter/",
    "detail/spatial/",
    "detail/pair_sums/",
    "detail/covariance/",
    "detail/dispatch/",
    "precompiled/",
    "detail/ranks/",
    "distance/",
    "distance.hpp",
    "neighbors/",
    "neighbors.hpp",
    "reduction/",
    "reduction.hpp",
    "elementwise/",
    "elementwise.hpp",
    "moments/",
    "moments.hpp",
    "metrikos.hpp",
    "mpi/",
    "mpi.hpp",
]


def layer_of(header: str) -> int:
    for number, prefix in enumerate(LAYERS):
        if header.startswith(prefix):
            return number
    sys.exit(f"{header} belongs to no layer: add its folder to {__file__}")


def is_shielded(text: str) -> bool:
    before, _, rest = text.partition("\nMETRIKOS_IEEE_BEGIN\n")
    if "\nnamespace " in before:
        return False
    return not rest or (rest.endswith("\nMETRIKOS_IEEE_END\n") and "#include" not in rest)


def main() -> int:
    root = Path(__file__).resolve().parent.parent / "include" / "metrikos"
    faults = 0
    for path in sorted(root.rglob("*.hpp")):
        header = path.relative_to(root).as_posix()
        for included in re.findall(r"#include <metrikos/(.*)>", path.read_text()):
            if layer_of(included) > layer_of(header):
                print(f"{header} includes {included}, from a later layer")
                faults += 1
        if not is_shielded(path.read_text()) and header != "detail/compat/ieee.hpp":
            print(f"{header} has code outside METRIKOS_IEEE_BEGIN and METRIKOS_IEEE_END")
            faults += 1
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
