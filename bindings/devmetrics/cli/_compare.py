"""`devmetrics compare`, from its options to its status."""

import math
import sys
import warnings
from argparse import Namespace
from pathlib import Path
from statistics import fmean

from devmetrics.cli._decoding import is_image
from devmetrics.cli._drawing import plot_of, write_page
from devmetrics.cli._images import Images
from devmetrics.cli._matching import Reading
from devmetrics.cli._pairing import kind_of
from devmetrics.cli._results import Results
from devmetrics.cli._text import printable
from devmetrics.cli._video import Video

_MOST_NAMED = 10  # of the files that are not images


def _would_hold(maps: Path, images: Path) -> bool:
    return maps.is_relative_to(images) or images == maps / f"{images.stem}.png"


def _check_outputs(options: Namespace) -> None:
    inputs = [path for path in (options.pred, options.target, options.against) if path]
    for path in inputs:
        if options.maps and _would_hold(options.maps.resolve(), path.resolve()):
            raise ValueError(f"--maps would write among the images of {path}; name another folder")
    outputs: dict[Path, str] = {}
    for flag in ("csv", "json", "html", "plot"):
        if (output := getattr(options, flag)) is None:
            continue
        if (other := outputs.setdefault(output.resolve(), flag)) != flag:
            raise ValueError(f"--{other} and --{flag} both name {output}; give each its own file")
        for path in [*inputs, *(options.lpips_weights or ())]:
            is_among = output.resolve().is_relative_to(path.resolve()) and is_image(output)
            if is_among or (output.exists() and path.exists() and output.samefile(path)):
                raise ValueError(f"--{flag} would write over or among {path}; name another file")
    for output in outputs:
        output.parent.mkdir(parents=True, exist_ok=True)


def _check_gates(options: Namespace) -> None:
    for flag, limits in (("below", options.fail_below), ("above", options.fail_above)):
        if unscored := limits.keys() - set(options.metrics):
            raise ValueError(f"--fail-{flag} names {', '.join(unscored)}; add that to --metrics")
    if "lpips" in options.fail_below:
        raise ValueError("a lower lpips is better, so give its limit to --fail-above")


def _shortfalls(options: Namespace, results: Results) -> list[str]:
    lines = []
    for side, limits in (("below", options.fail_below), ("above", options.fail_above)):
        for name, limit in limits.items() if results.scores else ():
            mean, scope = results.means()[name], ""
            finite = [each[name] for each in results.scores.values() if math.isfinite(each[name])]
            if math.isinf(mean) and finite:  # one identical pair must not pass all the others
                mean, scope = fmean(finite), " of the pairs that differ"
            if not (mean >= limit if side == "below" else mean <= limit):
                lines.append(f"the mean {name}{scope}, {mean:.6g}, is {side} {limit:g}")
    return lines


def compare(options: Namespace) -> int:
    _check_gates(options)
    _check_outputs(options)
    is_video = "a video" in map(kind_of, (options.pred, options.target))
    reading = Reading(options.max_pixels, options.alpha, options.data_range)
    kind = Video if is_video else Images
    ours = kind(options.pred, options, reading)
    theirs = kind(options.against, options, reading) if options.against else None
    results = Results(ours.scorer.convention, ours.scorer.settings(), is_video)
    results.scores = ours.scores(options.maps)
    results.problems, other_files = ours.left.problems, ours.left.other_files
    if theirs is not None:
        results.against = theirs.scores(None)
        results.problems += (f"--against: {each}" for each in theirs.left.problems)
        other_files += theirs.left.other_files
        # A single image is named after its own file, which differs between the models.
        if options.pred.is_file() and len(results.scores) == len(results.against) == 1:
            results.against = dict(zip(results.scores, results.against.values(), strict=True))
    results.other_files = list(dict.fromkeys(map(str, other_files)))

    if options.csv:
        results.write_csv(options.csv)
    if options.json:
        results.write_json(options.json)
    if results.scores:
        print(results.table(options.worst))
    if options.plot and results.scores:
        plot_of(results).savefig(options.plot)
    if options.html:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # they were given when the images were scored
            exhibits = ours.exhibits(results.worst(options.worst))
            title = f"{options.pred} against {options.target}"
            write_page(options.html, title, results, options.worst, exhibits)
    shortfalls = _shortfalls(options, results)
    notes = [f"{path} is not an image" for path in results.other_files[:_MOST_NAMED]]
    if (more := len(results.other_files) - _MOST_NAMED) > 0:
        notes.append(f"{more} more files are not images; --json lists them all")
    for line in notes + results.problems + shortfalls:
        print(printable(f"devmetrics: {line}"), file=sys.stderr)
    return 2 if results.problems else 1 if shortfalls else 0
