import runpy
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.mark.filterwarnings("ignore:.*torch.jit")
def test_watch_loops_shows_ignites_copy_on_every_update(accelerator, capsys):
    pytest.importorskip("ignite")
    runpy.run_path(str(EXAMPLES / "watch_loops.py"))["main"](accelerator.device(0))
    theirs, ours = (part.splitlines() for part in capsys.readouterr().out.strip().split("\n\n"))

    def count(lines):
        return sum(int(line.split()[5]) for line in lines if " -> " in line)

    assert theirs[-1] == ours[-1]
    assert count(theirs) >= 100
    assert count(ours) == 2


def test_recover_image_climbs_from_noise():
    pytest.importorskip("skimage")
    scores = runpy.run_path(str(EXAMPLES / "recover_image.py"))["recover"]()
    assert scores[0] < 0.1
    assert scores[-1] > 0.99
