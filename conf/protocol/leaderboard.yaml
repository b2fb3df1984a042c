defaults: [default, _self_]

name: leaderboard
group_duplicates: true
split: {folds: 3}
tuning: null
