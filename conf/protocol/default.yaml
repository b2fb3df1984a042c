name: default
optimistic: false
metric: gmean
group_duplicates: false
split: {folds: 5, test_size: null, stratified: true}
many_categories: target
scaler: {_target_: sklearn.preprocessing.MinMaxScaler}
tuning: {folds: 3}
replace: {methods: {}, classifiers: {}}
