"""The contraction of each class in the diffusion distance."""

from matplotlib.figure import Figure

from markovfilter.plots.style import BLACK, new_figure
from replication.choices.experiment import DIFFUSION_TIMES, ChoiceMeasurements
from replication.common.plotting import get_class_styles
from replication.common.settings import PAPER_DATASETS


def plot_contraction(measurements: list[ChoiceMeasurements]) -> Figure:
    """Plot a panel for each data set, under the default choices."""
    figure = new_figure(3)
    panels = figure.subplots(1, len(measurements), sharey=True, squeeze=False)[0]
    for axes, measured in zip(panels, measurements, strict=True):
        ratios = [row["contraction"] for _, row in measured.distances[: len(DIFFUSION_TIMES)]]
        for name, style in get_class_styles(measured.dataset, ratios[0]).items():
            axes.plot(DIFFUSION_TIMES, [ratio[name] for ratio in ratios], label=name, **style)
        axes.axhline(1, color=BLACK, lw=0.7, zorder=0)
        title, _, _, setting = PAPER_DATASETS[measured.dataset]
        axes.set(xticks=DIFFUSION_TIMES, xlabel="steps t")
        axes.set_title(f"{title}\nε = {setting.epsilon:g}, k = {setting.k}")
        axes.legend(loc="upper right", fontsize=8, handlelength=1.2)
    panels[0].set_ylim(top=1.15 * panels[0].get_ylim()[1])  # room for the legends
    panels[0].set_ylabel("spread under Q ÷ spread under P")
    figure.suptitle("Classes in the diffusion distance: below 1, Q contracts the class")
    return figure
