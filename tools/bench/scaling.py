"""How time and memory follow threads, rows, cells and instruction sets."""

from typing import Any, Iterator

from rig import TINY, Rig, table
from samples import regression, write


def ridge_sweep(rows: int, widths: list[int], seeds: int, **more: Any) -> dict:
    return {"datasets": [{"name": "friedman", "generator": "friedman1", "n": rows, "d": 20}],
            "variants": ["rff-paired"], "D": widths, "seeds": seeds, **more}


def threads(rig: Rig) -> None:
    def rows() -> Iterator[list]:
        yield ["syrk alone", "", "", rig.rates["two_threads"] / rig.rates["float64"]]
        for name, config in [("3000 small cells", ridge_sweep(1000, [32, 64, 128], 1000)),
                             ("one cell, 50,000 rows, D = 2048", ridge_sweep(50000, [2048], 1)),
                             ("one cell, 8000 rows, D = 4096", ridge_sweep(8000, [4096], 1))]:
            one, two = (rig.run(config, "-j", count, repeats=2).seconds for count in (1, 2))
            yield [name, one, two, one / two]

    table("Threads", ["Work", "-j 1 (s)", "-j 2 (s)", "Speed-up"], rows())

    def gram(width: int, precision: str) -> list:
        """The time that further rows add, features included, against their syrk alone."""
        count = int(1.5e11 / width**2)
        data = [{"name": "friedman", "generator": "friedman1", "n": n, "d": 5, "test_fraction": 1000 / n}
                for n in (count // 5, count)]
        few, many = (rig.run({"datasets": [choice], "variants": ["rff-paired"], "D": width, "seeds": 1,
                              "precision": precision, "ridge": {"lambda": 1e-3, "validation_fraction": 0}},
                             "-j", 1, repeats=2).seconds for choice in data)
        rate = (count - count // 5) * width**2 / (many - few)
        return [width, precision, rate / 1e9, f"{rate / rig.rates[precision]:.0%}"]

    table("The Gram update", ["D", "Precision", "GFLOP/s", "Of the best syrk rate"],
          (gram(width, precision) for width in (1024, 2048) for precision in ("float64", "float32")))


def rows_and_cells(rig: Rig) -> None:
    def tall(count: int) -> list:
        path = write(rig.scratch / "tall.npy", regression(count, 20))
        timing = rig.run({"datasets": [{"name": "tall", "path": path.name, "target": "last"}],
                          "variants": ["rff-paired"], "D": 2048, "seeds": 1})
        allowed = 2 * count * 21 * 8 / 1e6 + 500
        return [f"{count:,}", timing.seconds, timing.seconds / count * 1e6, timing.peak_bytes / 1e6, allowed]

    table("Rows, at d = 20 and D = 2048", ["Rows", "Seconds", "us a row", "Peak (MB)", "Twice the data + 500 MB"],
          map(tall, (200_000, 2_000_000)))

    def cells(widths: int, seeds: int) -> list:
        timing = rig.run({**TINY, "D": list(range(2, 2 + 2 * widths, 2)), "seeds": seeds})
        return [f"{widths} x {seeds:,}", timing.seconds, timing.seconds / widths / seeds * 1e6, timing.peak_bytes / 1e6]

    table("Tiny cells", ["Values of D x seeds", "Seconds", "us a cell", "Peak (MB)"],
          (cells(*shape) for shape in [(10, 10_000), (10, 100_000), (1, 1_000_000)]))


def instruction_sets(rig: Rig) -> None:
    config = {**ridge_sweep(10000, [128, 256, 512], 2), "variants": ["rff-paired", "sorf", "fastfood", "nystrom"]}
    table("Instruction sets of rffbench's own loops", ["RFFBENCH_ISA", "float64 sweep (s)", "float32 sweep (s)"],
          ([level, *(rig.run({**config, "precision": precision}, env={"RFFBENCH_ISA": level}, repeats=2).seconds
                     for precision in ("float64", "float32"))] for level in ("avx512", "avx2", "portable")))
