"""Draws time against size for each sweep."""
from pathlib import Path

import matplotlib  # type: ignore

matplotlib.use("svg")


def plot_sweeps(medians: dict[str, dict[str, float]], path: Path) -> None:
    from matplotlib import pyplot

    curves: dict[str, dict[str, list[tuple[int, float]]]] = {}
    for case, by_library in medians.items():
        if case.startswith("sweep."):
            _, operation, size = case.split()[0].split(".")
            for library, value in by_library.items():
                curves.setdefault(operation, {}).setdefault(library, []).append((int(size), value))
    if not curves:
        return
    figure, panels = pyplot.subplots((len(curves) + 1) // 2, 2, squeeze=False,
                                     figsize=(11, 2 * len(curves) + 2), layout="constrained")
    for panel, (operation, by_name) in zip(panels.flat, curves.items()):
        for library, points in by_name.items():
            panel.loglog(*zip(*sorted(points)), label=library,
                         linewidth=2.2 if library == "plumb" else 1)
        panel.set(title=operation, xlabel="bytes", ylabel="microseconds")
        panel.legend()
    figure.savefig(path)
