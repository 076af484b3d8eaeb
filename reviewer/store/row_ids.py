"""Row ids: a run's id in the high bits, and a record's position in its file (from 1) below.

So the rows of a run lie together in file order, and no table needs a column or index for either.
Only this module knows the layout, apart from the released SQL in schema.py.
"""

_RUN_SHIFT = 40
_ZONE_SHIFT = 18
_LAST_POSITION = (1 << _RUN_SHIFT) - 1


def row_id(run: int, position: int) -> int:
    return run << _RUN_SHIFT | position


def run_of(id: int) -> int:
    return id >> _RUN_SHIFT


def position_of(id: int) -> int:
    return id & _LAST_POSITION


def zone_of(id: int) -> int:
    """The part of the queue's key index that holds this row."""
    return (id & _LAST_POSITION) >> _ZONE_SHIFT


def id_range(run: int) -> tuple[int, int]:
    """For BETWEEN: bounds that hold every row of a run and no other."""
    return row_id(run, 0), row_id(run, _LAST_POSITION)


def run_sql(id: str) -> str:
    """SQL for the run of the row id in this column."""
    return f"({id} >> {_RUN_SHIFT})"


def same_position_sql(id: str, run: str) -> str:
    """SQL for the id that the row's position has in another run."""
    return f"(({run} << {_RUN_SHIFT}) + ({id} & {_LAST_POSITION}))"
