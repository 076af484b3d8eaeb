from contextlib import ExitStack

import pytest

from reviewer import Workspace


@pytest.fixture
def workspace(tmp_path):
    """Opens the workspace of a name, as the reviewer of that name unless another is given."""
    with ExitStack() as stack:

        def open_one(name="ada", reviewer=None):
            path = tmp_path / f"{name}.review"
            return stack.enter_context(Workspace(path, reviewer=reviewer or name))

        yield open_one
