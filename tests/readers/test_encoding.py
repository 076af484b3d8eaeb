import pytest

from tests.readers.opening import read


def test_windows_1252_is_noticed_however_late_it_shows():
    found = read("a.txt", b"plain\n" * 100_000 + "“café” €5".encode("cp1252"))
    assert (found.values[-1], found.encoding) == ("“café” €5", "windows-1252")
    assert "Windows-1252" in found.notices


def test_one_bad_byte_does_not_turn_utf8_into_windows_1252():
    found = read("a.txt", "é\n".encode() + b"\xe9\n")
    assert (found.values[0], found.faults, found.notices) == ("é", [None, "undecodable-bytes"], "")


@pytest.mark.parametrize("before", range(131_069, 131_073))
def test_a_character_divided_between_chunks_is_still_utf8(before):
    assert read("a.txt", "x" * before + "😀").values == ["x" * before + "😀"]


def test_a_chosen_encoding_comes_first():
    found = read("a.txt", "南門".encode("shift_jis"), encoding="Shift-JIS")
    assert (found.values, found.notices) == (["南門"], "")
    assert read("a.txt", b"caf\xe9", encoding="utf-8").faults == ["undecodable-bytes"]
    assert read("a.txt", "abc".encode("utf-16-be"), encoding="utf-16").values == ["abc"]


def test_half_a_utf16_pair_spoils_only_its_record():
    data = "a\ud83d\nb".encode("utf-16", "surrogatepass")
    assert read("a.txt", data).faults == ["undecodable-bytes", None]


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("line", ["Перезвоните завтра", "南门已开一个上午", "สวัสดีครับ"])
def test_utf16_without_a_mark_in_other_scripts(encoding, line):
    found = read("a.csv", f"text\n{line * 400}\n".encode(encoding))
    assert (found.encoding, found.values) == (encoding, [{"text": line * 400}])
    lines = [line.replace("上", "")] * 3
    assert read("a.txt", "\r\n".join(lines).encode(encoding)).values == lines


@pytest.mark.parametrize("lines", [["one line\0"], ["a long café\0"] * 3, ["a long line\0\0"] * 3])
def test_a_zero_byte_before_the_line_end_is_not_utf16(lines):
    assert read("a.txt", "\n".join(lines) + "\n").values == lines
