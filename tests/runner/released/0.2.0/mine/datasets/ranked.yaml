ranked: {file: ../../orders.csv, test_file: ../../two_grades.csv, target: grade, drop: [late, day]}
