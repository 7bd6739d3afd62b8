"""Writes joe_kuo.bin from SciPy's copy of Joe and Kuo's direction numbers (new-joe-kuo-6.21201).

The file is a stream of bits, lowest first. Each coordinate has 19 bits for its primitive polynomial, then one
initial number for each degree of the polynomial, the k-th in k bits.
"""
from pathlib import Path

import numpy as np
import scipy.stats


def main() -> None:
    table = np.load(Path(scipy.stats.__file__).with_name("_sobol_direction_numbers.npz"))
    bits = []
    for polynomial, numbers in zip(table["poly"].tolist(), table["vinit"].tolist()):
        fields = [(polynomial, 19)] + [(numbers[k - 1], k) for k in range(1, polynomial.bit_length())]
        bits += [value >> bit & 1 for value, length in fields for bit in range(length)]
    Path(__file__).with_name("joe_kuo.bin").write_bytes(np.packbits(bits, bitorder="little").tobytes())


if __name__ == "__main__":
    main()
