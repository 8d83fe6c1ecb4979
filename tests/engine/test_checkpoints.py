import os

from hypothesis import given
from hypothesis import strategies as st

from dissim_cli.engine.checkpoints import Checkpoints
from dissim_cli.engine.regions import Region

REGION = Region(range(1), range(1))


def test_a_checkpoint_cannot_run_code(tmp_path):
    class Trap:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "sprung"),)

    checkpoints = Checkpoints(tmp_path, lambda *_: True)
    checkpoints.write(REGION, [Trap()])
    assert checkpoints.read(REGION) is None
    assert not (tmp_path / "sprung").exists()


@given(st.lists(st.floats(allow_nan=False)), st.data())
def test_a_damaged_checkpoint_is_not_believed(tmp_path, results, data):
    checkpoints = Checkpoints(tmp_path, lambda *_: True)
    checkpoints.write(REGION, results)
    assert checkpoints.read(REGION) == results
    whole = checkpoints.path(REGION).read_bytes()
    at, flip = data.draw(st.integers(0, len(whole) - 1)), data.draw(st.integers(1, 255))
    changed = whole[:at] + bytes([whole[at] ^ flip]) + whole[at + 1 :]
    for damaged in (changed, whole[:at], bytes(len(whole))):
        checkpoints.path(REGION).write_bytes(damaged)
        assert checkpoints.read(REGION) is None
