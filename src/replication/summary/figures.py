"""The overview figure of the paper's claims."""

from collections import defaultdict
from textwrap import fill

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from markovfilter.plots.style import BLACK, GREEN, GREY, VERMILION, escape_text, new_figure
from replication.common.plotting import PlotStyle
from replication.common.verdicts import Claim, format_choice

HOLDS_COLOR, FAILS_COLOR = "#9BCDEB", "#F2F2F2"
VERDICT_COLORS = {"replicated": GREEN, "partly": "#9A6A00", "undetermined": GREY, "not": VERMILION}


def plot_claims(claims: list[Claim]) -> Figure:
    height = 0.6 + 0.33 * len(claims)
    figure = new_figure(height)
    figure.set_layout_engine("none")
    axes = figure.add_axes((0.355, 0.35 / height, 0.45, 1 - 0.6 / height))
    axes.set(xlim=(0, 1), ylim=(len(claims) - 0.5, -0.5))
    axes.set_axis_off()
    text_style: PlotStyle = {"va": "center", "size": 8}
    for y, claim in enumerate(claims):
        axes.text(-0.77, y, escape_text(claim.section), color=GREY, **text_style)
        axes.text(-0.69, y, escape_text(fill(claim.claim, 37)), linespacing=1, **text_style)
        verdict = claim.verdict + ("*" if claim.caveat else "")
        axes.text(1.02, y, verdict, color=VERDICT_COLORS[claim.verdict], **text_style)
        axes.text(1.42, y, f"{claim.holds}/{len(claim.findings)}", ha="right", **text_style)
        _draw_claim_bar(axes, y, claim)
    axes.text(
        0.5, -0.85, "split by the choice that decides it", ha="center", color=GREY, **text_style
    )
    axes.text(1.42, -0.85, "holds in", ha="right", color=GREY, **text_style)
    if any(claim.caveat for claim in claims):
        figure.text(0.01, 0.15 / height, "* not at the paper's settings", color=GREY, **text_style)
    legend = [
        Patch(fc=HOLDS_COLOR, label="holds"),
        Patch(fc=FAILS_COLOR, ec=GREY, lw=0.4, label="fails"),
    ]
    figure.legend(handles=legend, loc="lower center", bbox_to_anchor=(0.58, 0), ncols=2)
    return figure


def _draw_claim_bar(axes: Axes, y: int, claim: Claim) -> None:
    """Draw a box for each value of the deciding choice, filled by the fraction that holds."""
    deciding_choice = claim.decided_by or ""
    if deciding_choice and any(deciding_choice not in each.choices for each in claim.findings):
        deciding_choice = "dataset"  # the choice applies to only some of the data sets
    outcomes: dict[object, list[bool]] = defaultdict(list)
    for finding in claim.findings:
        outcomes[finding.choices.get(deciding_choice)].append(bool(finding.holds))
    values = (
        sorted(outcomes, key=lambda value: float(str(value)))
        if deciding_choice == "epsilon"
        else list(outcomes)
    )
    width = 1 / len(values)
    for index, value in enumerate(values):
        left, box_width = index * width, width - 0.012
        fraction = sum(outcomes[value]) / len(outcomes[value])
        axes.barh(y, box_width, 0.72, left, color=FAILS_COLOR)
        axes.barh(y, box_width * fraction, 0.72, left, color=HOLDS_COLOR)
        axes.barh(y, box_width, 0.72, left, fill=False, ec=GREY, lw=0.4, clip_on=False)
        if deciding_choice:
            name = value if deciding_choice == "reading" else format_choice(deciding_choice, value)
            axes.text(
                left + box_width / 2,
                y,
                escape_text(name),
                ha="center",
                va="center",
                size=7.5,
                c=BLACK,
            )
