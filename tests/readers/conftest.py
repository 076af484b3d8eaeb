import pytest

from reviewer.readers.content import Content

pytest.register_assert_rewrite("tests.readers.opening")


@pytest.fixture(params=[1, 7, 1 << 20], ids="chunks of {}".format)
def any_chunks(request, monkeypatch):
    """Have every character fall on a boundary between chunks."""
    whole, size = Content.chunks, request.param

    def chunks(self):
        for chunk in whole(self):
            yield from (chunk[start : start + size] for start in range(0, len(chunk), size))

    monkeypatch.setattr(Content, "chunks", chunks)
