"""The pipeline that imbench recommends.

python pipeline.py [TRAINING_FILE [NEW_ROWS_FILE]]
fits it, and prints a prediction for each new row: 1 for positive, else 0.
"""

import sys

import pandas as pd
from imbench.datasets import from_table, make_encoder, read_features, read_table
from imbench.methods import ClassWeighted
from imblearn.pipeline import Pipeline
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import FunctionTransformer, StandardScaler

COLUMNS = {
    'spend': 'float64',
    'plan': 'str',
    'town': 'str',
}
LIKE = pd.DataFrame(columns=list(COLUMNS)).astype(COLUMNS)

pipeline = Pipeline(
    [
        ("clean", FunctionTransformer(read_features, kw_args={"like": LIKE})),
        ("encode", make_encoder(LIKE)),
        ("scale", StandardScaler()),
        ("classifier", ClassWeighted(estimator=LogisticRegression(max_iter=1000, random_state=0))),
    ]
)

if __name__ == "__main__":
    path = sys.argv[1] if sys.argv[1:] else '/tmp/study/churn.csv'
    if path is None:
        sys.exit(__doc__)
    data = from_table(read_table(path), target='churned', group='customer_id')
    pipeline.fit(data.X, data.y)
    print(f"Fitted on {len(data.y)} rows.", file=sys.stderr)
    if sys.argv[2:]:
        print(*pipeline.predict(sys.argv[2]), sep="\n")
