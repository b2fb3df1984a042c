defaults: [default, _self_]

name: leaderboard
group_duplicates: true
tuning: null
