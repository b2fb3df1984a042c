orders: {file: ../../orders.csv, target: late, positive: "no", drop: [grade]}
