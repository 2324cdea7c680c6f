from replication.data.uci import load_snapshot
from replication.sweep.experiment import run_sweep
from replication.sweep.figures import plot_spectra, plot_sweep


def test_degenerate_setting_is_shaded():
    sweep = run_sweep(load_snapshot("wine"), "mine", [1e-3, "1x"], [1, 2], readings=["printed"])
    axes = plot_sweep("mine", sweep.rows).axes[0]
    assert [line.get_label() for line in axes.lines] == ["P", "Q, k = 2"]
    (band,) = axes.patches
    assert band.get_x() < 1e-3 < band.get_x() + band.get_width() < sweep.rows[-1]["epsilon"]
    assert len(plot_spectra("mine", sweep.rows, sweep.spectra).axes[1].lines) == 2 * 3


def test_narrow_sweep_has_ticks_and_marks_its_crossing():
    sweep = run_sweep(load_snapshot("wine"), "mine", [9, 10, 11], [1, 2], readings=["symmetrized"])
    axes = plot_sweep("mine", sweep.rows).axes[0]
    assert axes.get_xticks().tolist() == [9, 10, 11]
    (rings,) = (line for line in axes.lines if line.get_label() == "at a crossing")
    assert rings.get_xdata().tolist() == [10]
