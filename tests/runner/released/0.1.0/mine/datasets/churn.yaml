churn: {label: Churn, file: ../../churn.csv, target: churned, positive: "yes", group: customer_id}
