"""Write numpy_digests.hpp: NumPy's answers on the special values of operations.cpp.

usage: numpy_digests.py > numpy_digests.hpp
"""

from typing import Any

import numpy as np

TYPES = ["i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8", "f4", "f8"]


def special_values(dtype: Any) -> Any:
    if dtype.itemsize == 1:
        return np.arange(256).astype(dtype)
    values: list[Any] = [0, 1, 2, 3, 7, 39, 64, 1001]
    limits: Any = np.finfo(dtype) if dtype.kind == "f" else np.iinfo(dtype)
    if dtype.kind == "f":
        values += [limits.max / dtype.type(3), limits.max, limits.max, 0.1, 0.5, 2.5]
        values += [1 - limits.eps, 1 + limits.eps, 1 / limits.eps + 1, limits.smallest_normal]
        values += [limits.smallest_subnormal, np.inf, np.nan]
    else:
        values += [limits.max // 3, limits.max - 1, limits.max]
    positive = np.array(values, dtype)
    return np.concatenate([positive, -positive, np.array([limits.min], dtype)])


def digest(answers: Any) -> int:
    """Each answer's bits, with one pattern for all NaNs, in a polynomial modulo 2^32."""
    if answers.dtype.kind == "f":
        answers = np.where(np.isnan(answers), np.nan, answers.astype("f8")).view("u8")
    total = 0
    for bits in answers.astype("u8").ravel().tolist():
        total = (total * 1000003 + (bits ^ bits >> 32)) % 2**32
    return total


def answers_for(dtype: Any) -> list[Any]:
    b, a = np.meshgrid(special_values(dtype), special_values(dtype))
    answers = [a + b, a - b, a * b, (a - b) * (a - b), a % b, np.fmod(a, b), np.clip(a, 2, 9)]
    answers += [np.logical_and(a, b), np.logical_or(a, b), np.logical_xor(a, b)]
    if dtype.kind == "f":  # NumPy's quotient is rounded twice, which shows once it is large.
        return [*answers, np.where(abs(a / b) < 2**20, a // b, 0), np.floor(a), np.trunc(a)]
    return [*answers, a // b, np.where(b < 0, 0, a ** np.maximum(b, 0))]


def main() -> None:
    print(f"// Written by numpy_digests.py, with NumPy {np.__version__}.\n#pragma once\n")
    print("#include <cstdint>\n#include <map>\n#include <string>\n#include <vector>\n")
    print("// clang-format off")
    print("inline const std::map<std::string, std::vector<std::uint32_t>> numpy_digests{")
    for name in TYPES:
        with np.errstate(all="ignore"):
            digests = [hex(digest(answers)) for answers in answers_for(np.dtype(name))]
        print(f'    {{"{name}", {{{", ".join(digests[:7])},')
        print(f"            {', '.join(digests[7:])}}}}},")
    print("};\n// clang-format on")


if __name__ == "__main__":
    main()
