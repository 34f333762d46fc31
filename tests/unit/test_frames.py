from hypothesis import given
from hypothesis import strategies as st

from spyweb_core import frames

BODIES = st.builds(
    lambda unit, times: unit * times, st.binary(max_size=7), st.sampled_from([0, 1, 600, 200_000])
)
FRAMES = st.tuples(st.integers(0, 2**63), st.sampled_from(["", "Store.commit"]), BODIES)


@given(st.lists(FRAMES, max_size=6), st.lists(st.integers(1, 300_000), max_size=30))
def test_frames_come_out_whole_however_the_reads_fall(sent, reads):
    stream = b"".join(frames.head(n, name.encode(), body) + body for n, name, body in sent)
    reader, received, at = frames.Frames(), [], 0
    while at < len(stream):
        room = reader.room()
        piece = stream[at : at + min(len(room), reads.pop() if reads else len(room))]
        assert piece
        room[: len(piece)] = piece
        received += [(n, name, bytes(body)) for n, name, body in reader.take(len(piece))]
        at += len(piece)
    assert received == sent
    assert len(reader.room()) <= 1024 * 1024
