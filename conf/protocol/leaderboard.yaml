defaults: [default, _self_]

name: leaderboard
group_duplicates: true
split: {folds: 5, repeats: 2, repeat_up_to: 300}
tuning: null
