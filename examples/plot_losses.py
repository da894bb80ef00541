"""Write losses.svg: three losses, and the pull that each gives a residual."""

import matplotlib.pyplot as plt
import numpy as np

residual = np.linspace(-4, 4, 401)
losses = {
    ("squared", "#d55e00", "-"): residual**2 / 2,
    ("absolute", "#666666", ":"): np.abs(residual),
    ("pseudo-Huber", "#0072b2", "--"): np.sqrt(1 + residual**2) - 1,
}
plt.rc("svg", fonttype="none", hashsalt="lossbench")
figure, (left, right) = plt.subplots(1, 2, figsize=(7.5, 2.8), layout="constrained")
for (name, colour, line), loss in losses.items():
    left.plot(residual, loss, line, color=colour, label=name, linewidth=2)
    right.plot(residual, np.gradient(loss, residual), line, color=colour, linewidth=2)
for axes, title in ((left, "Loss"), (right, "Gradient: a row's pull on the fit")):
    axes.set(title=title, xlabel="prediction - target")
    axes.spines[["top", "right"]].set_visible(False)
left.legend(frameon=False)
figure.savefig("losses.svg", metadata={"Date": None, "Creator": None, "Type": None, "Format": None})
