defaults: [default, _self_]

name: holdout
split: {folds: null, test_size: 0.25, stratified: false}
scaler: null
tuning: null
