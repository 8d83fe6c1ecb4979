"""A model's variable importance, and the partial dependence on its most important columns."""

from typing import Any

from dissim_cli.analysis.plots import COLOURS, Picture, label

_MOST_BARS, _MOST_PANELS, _ACROSS = 25, 9, 3


def draw_model(picture: Picture, model: dict[str, Any]) -> None:
    ranked = list(model["importance"])[:_MOST_BARS]
    panels = [name for name in ranked if model["partial_dependence"][name]["values"]][:_MOST_PANELS]
    classes = (
        model["classes"][1:] if len(model["classes"]) == 2 else model["classes"][: len(COLOURS)]
    )
    down = max(-(-len(panels) // _ACROSS), 1)
    with picture.drawing(12, max(2.3 * down + 0.8, 0.25 * len(ranked) + 1.5)) as figure:
        left, right = figure.subfigures(1, 2, width_ratios=(1, 2.1))
        left.suptitle("Variable importance")
        _draw_importance(left.add_subplot(), {name: model["importance"][name] for name in ranked})
        what = (
            f"{label(model['target'])} = {label(classes[0])}" if len(classes) == 1 else "each class"
        )
        right.suptitle(f"Partial dependence: mean probability of {what}")
        for at, name in enumerate(panels):
            axes = right.add_subplot(down, _ACROSS, at + 1, title=label(name), ylim=(-0.03, 1.03))
            lines = _draw_dependence(axes, model["partial_dependence"][name], classes)
        if panels and len(classes) > 1:
            right.legend(
                lines, [f" {label(name)}" for name in classes], loc="outside lower center", ncols=5
            )


def _draw_importance(axes: Any, importance: dict[str, dict[str, float]]) -> None:
    means = [entry["mean"] for entry in importance.values()]
    margins = [entry["high"] - entry["mean"] for entry in importance.values()]
    axes.axvline(0, color="#bbbbbb", linewidth=0.8)
    axes.errorbar(means, range(len(means)), xerr=margins, fmt="o", color=COLOURS[0], capsize=2)
    axes.set_yticks(range(len(means)), map(label, importance))
    axes.set_ylim(len(means) - 0.5, -0.5)
    axes.set_xlabel("rise in held-out deviance when shuffled\n(95% interval)")


def _draw_dependence(axes: Any, dependence: dict[str, Any], classes: list[str]) -> list[Any]:
    places, style = dependence["values"], "-"
    if isinstance(places[0], str):
        texts, style = [label(text, 14) for text in places], "o"
        places = range(len(texts))
        slanted = sum(map(len, texts)) > 26
        axes.set_xticks(
            places, texts, fontsize=7, rotation=35 * slanted, ha="right" if slanted else "center"
        )
        axes.set_xlim(-0.5, len(texts) - 0.5)
    return [
        axes.plot(places, dependence["probabilities"][name], style, color=colour)[0]
        for name, colour in zip(classes, COLOURS, strict=False)
    ]
