"""The model that imbench recommends, to read, change or fit again.

python pipeline.py [TRAINING_FILE [NEW_ROWS_FILE]]
fits it, and prints a prediction for each new row: of two classes 1 for positive and else 0, and
of more the label. To score rows without fitting again, use `imbench predict`.
"""

import sys

from imbench.datasets import DataError, read_table
from imbench.methods import CappedSMOTE
from imbench.runner.comparing.model import DecisionModel
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import StandardScaler

COLUMNS = {
    'shop': 'float64',
    'region_code': [],
    'amount': 'float64',
}
TRAINING_FILE = '/tmp/study/orders.csv'
TARGET = 'grade'
READING = {'text': ['late', 'day']}

pipeline = DecisionModel(
    COLUMNS,
    scaler=StandardScaler(),
    sampler=CappedSMOTE(random_state=0),
    classifier=LogisticRegression(max_iter=1000, random_state=0),
    many_categories='target',
    random_state=0,
)

if __name__ == "__main__":
    path = sys.argv[1] if sys.argv[1:] else TRAINING_FILE
    if path is None:
        sys.exit(__doc__)
    try:
        table = read_table(path, **READING)
        if TARGET not in table:
            sys.exit(f"error: the training file has no column {TARGET!r}")
        pipeline.fit(table, table[TARGET])
        print(f"Fitted on a table of {len(table)} rows.", file=sys.stderr)
        if sys.argv[2:]:
            predicted = pipeline.predict(sys.argv[2])
            if pipeline.positive_ is not None:
                predicted = (predicted == pipeline.positive_).astype(int)
            print(*predicted, sep="\n")
    except DataError as error:
        sys.exit(f"error: {error}")
