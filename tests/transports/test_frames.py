from hypothesis import given
from hypothesis import strategies as st
from websockets.frames import Frame, Opcode
from websockets.protocol import Protocol, Side

from reynard.transports.frames import endOfFrames, wholeFrames

LIMIT = 300
SENTINEL = Frame(Opcode.TEXT, b"end")

payloads = st.binary(max_size=8) | st.sampled_from([125, 126, 127, LIMIT]).map(lambda size: b"x" * size)
texts = st.text(max_size=8).map(str.encode) | payloads.filter(bytes.isascii)
messages = st.builds(Frame, st.just(Opcode.TEXT), texts) | st.builds(Frame, st.just(Opcode.BINARY), payloads)
common = st.lists(messages | st.builds(Frame, st.just(Opcode.PONG), st.binary(max_size=125)), max_size=4)


@st.composite
def anyFrame(draw):
    first = draw(st.sampled_from([0x81, 0x82, 0x8A]) | st.integers(0, 255))
    payload = draw(payloads | st.just(b"x" * (LIMIT + 1)))
    width = draw(st.sampled_from([0, 2, 8] if len(payload) < 126 else [2, 8]))
    second = {0: len(payload), 2: 126, 8: 127}[width] | draw(st.sampled_from([0x80, 0x80, 0]))
    length = len(payload).to_bytes(width) if width else b""
    return bytes((first, second)) + length + draw(st.binary(min_size=4, max_size=4)) + payload


def unitsOf(frames):
    return [each.data if each.fin and each.opcode in (Opcode.TEXT, Opcode.BINARY) else each for each in frames]


@given(common)
def test_whole_messages_and_pongs_take_the_short_path(frames):
    assert wholeFrames(b"".join(each.serialize(mask=True) for each in frames), LIMIT) == unitsOf(frames)


@given(st.lists(anyFrame(), min_size=1, max_size=2), st.sampled_from([0, 0, 0, 1, 5]))
def test_the_short_path_reads_what_the_library_would_and_stops_between_frames(frames, cut):
    data = b"".join(frames)[: -cut or None]
    parser = Protocol(Side.SERVER, max_size=LIMIT)
    parser.receive_data(data + SENTINEL.serialize(mask=True))
    found = wholeFrames(data, LIMIT)
    assert found is None or ([*found, SENTINEL.data], []) == (unitsOf(parser.events_received()), parser.data_to_send())


@given(st.lists(anyFrame(), max_size=3), st.integers(0, 700))
def test_the_end_of_the_whole_frames_is_found_wherever_a_read_stops(frames, cut):
    data, end = b"".join(frames)[:cut], 0
    for frame in frames:
        head = 2 + {126: 2, 127: 8}.get(frame[1] - 0x80, 0)
        isRefused = frame[1] < 0x80 or len(frame) - head - 4 > LIMIT
        if isRefused and end + head <= len(data):
            end = len(data)
        if isRefused or end + len(frame) > len(data):
            break
        end += len(frame)
    assert endOfFrames(bytearray(data), LIMIT) == end
