"""Data sets from OpenML, by id."""

from sklearn.datasets import fetch_openml

from imbench.datasets.dataset import Dataset
from imbench.datasets.errors import DataError
from imbench.datasets.prepare.preparing import from_table


def read_openml(
    data_id: int, *, target: str | None = None, positive: object = None, group: str | None = None
) -> Dataset:
    """Fetch a data set through scikit-learn, which keeps a copy, and treat it as a user's table."""
    if isinstance(data_id, bool) or not isinstance(data_id, int) or data_id < 1:
        raise DataError(f"an OpenML id is a number such as 310, not {data_id!r}")
    try:
        fetched = fetch_openml(data_id=data_id, as_frame=True)
    except (OSError, ValueError) as error:
        raise DataError(
            f"OpenML data set {data_id} could not be fetched ({error}); check the id and the "
            "connection, or download its ARFF file and give that as `file`"
        ) from None
    if target is None and len(fetched.target_names) == 1:
        target = fetched.target_names[0]
    return from_table(fetched.frame, target=target, positive=positive, group=group)
