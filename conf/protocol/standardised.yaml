defaults: [default, _self_]

name: standardised
scaler: {_target_: sklearn.preprocessing.StandardScaler}
tuning: null
