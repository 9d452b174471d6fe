"""Draws the best peer's time over Plumb's against size, for each sweep."""
from pathlib import Path

import matplotlib  # type: ignore

matplotlib.use("svg")
matplotlib.rcParams["svg.fonttype"] = "none"


def plot_sweeps(medians: dict[str, dict[str, float]], path: Path) -> None:
    from matplotlib import pyplot

    curves: dict[str, list[tuple[int, float]]] = {}
    for case, by_library in medians.items():
        if case.startswith("sweep."):
            _, operation, size = case.split()[0].split(".")
            best = min(value for name, value in by_library.items() if name != "plumb")
            curves.setdefault(operation, []).append((int(size), best / by_library["plumb"]))
    if not curves:
        return
    rows = (len(curves) + 2) // 3
    figure, panels = pyplot.subplots(rows, 3, squeeze=False, sharex=True, sharey=True,
                                     figsize=(10, 2 * rows + 0.5), layout="constrained")
    for panel, (operation, points) in zip(panels.flat, curves.items()):
        panel.axhline(1, color="grey", linewidth=0.8)
        panel.loglog(*zip(*sorted(points)))
        panel.set_title(operation)
        panel.set_xticks([1, 1 << 10, 1 << 20, 64 << 20], ["1", "1 Ki", "1 Mi", "64 Mi"])
        panel.set_yticks([0.5, 1, 2, 4], ["0.5", "1", "2", "4"])
        panel.minorticks_off()
    for panel in panels.flat[len(curves):]:
        panel.remove()
    figure.supxlabel("bytes")
    figure.supylabel("best peer's time over Plumb's")
    figure.savefig(path, metadata={"Date": None})
