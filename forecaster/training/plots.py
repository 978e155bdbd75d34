"""Figures for the fitting commands. They need no display, and leave pyplot's state alone."""

import base64
from io import BytesIO
from pathlib import Path

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from forecaster.disk.atomic import replacing
from forecaster.errors import InputError

# Okabe and Ito's colours, which colour-blind readers can tell apart.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
GUIDE = "#bbbbbb"

_FORMATS = ("png", "svg", "pdf")
_PANEL_INCHES = 4.4, 3.4
_LEFT, _RIGHT, _BOTTOM, _TOP = 0.75, 0.2, 0.6, 0.4


def new_figure(panels: int, columns: int = 3) -> tuple[Figure, list[Axes]]:
    """A figure of equal panels, row by row. The margins are fixed, which halves the drawing."""
    columns = min(columns, panels)
    rows = -(-panels // columns)
    width, height = _PANEL_INCHES
    figure = Figure(figsize=(width * columns, height * rows))
    axes = []
    for panel in range(panels):
        row, column = divmod(panel, columns)
        box = (
            (column + _LEFT / width) / columns,
            (rows - 1 - row + _BOTTOM / height) / rows,
            (1 - (_LEFT + _RIGHT) / width) / columns,
            (1 - (_BOTTOM + _TOP) / height) / rows,
        )
        axes.append(figure.add_axes(box))
        axes[-1].spines[["top", "right"]].set_visible(False)
    return figure, axes


def as_text(label: str) -> str:
    """A user's words, safe from being read as a formula."""
    return label.replace("$", r"\$")


def save_figure(figure: Figure, path: Path) -> None:
    """In the format that the file's name asks for."""
    if (name := path.suffix.removeprefix(".").lower()) not in _FORMATS:
        raise InputError(f"{path}: a figure's name must end in .png, .svg or .pdf")
    with replacing(path, durable=False) as file:
        figure.savefig(file, format=name, dpi=120)


def percent_axes(across: str, up: str) -> Axes:
    """With the diagonal drawn."""
    _, (axes,) = new_figure(1)
    axes.plot([0, 1], [0, 1], color=GUIDE, linewidth=0.8)
    axes.set(xlabel=across, ylabel=up)
    for axis in axes.xaxis, axes.yaxis:
        axis.set_major_formatter(PercentFormatter(1))
    return axes


def data_uri(axes: Axes) -> str:
    content = BytesIO()
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "report"}):
        axes.figure.figure.savefig(content, format="svg", metadata={"Date": None})
    return "data:image/svg+xml;base64," + base64.b64encode(content.getvalue()).decode()
